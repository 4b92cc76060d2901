[(parameter_declaration . (identifier) @name) (variable_declaration . (identifier) @name) (output_declaration . (identifier) @name)] @definition.variable
[(resource_declaration . (identifier) @name) (module_declaration . (identifier) @name)] @definition.block
(module_declaration (string (string_content) @import))
