(from_instruction as: (_) @name) @definition.block
(from_instruction (image_spec name: (_) @path)) @import
[(arg_instruction name: (_) @name) (env_pair name: (_) @name)] @definition.key
