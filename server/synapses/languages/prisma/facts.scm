(model_block . (identifier) @name) @definition.struct
(model_field field_name: (_) @name) @definition.field
(enum_block . (identifier) @name) @definition.enum
