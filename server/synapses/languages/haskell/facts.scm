; Each pattern with children costs this grammar time to compile, so the lowering reads the fields.
(import) @import
[(data_type) (newtype)] @definition.struct
(type_synomym) @definition.type
(class) @definition.interface
(instance) @definition.extension
[(data_constructor) (newtype_constructor) (gadt_constructor)] @definition.variant
(field) @definition.field
[(function) (bind) (signature)] @definition.function
[(lambda) (alternative) (do) (let_in) (list_comprehension)] @scope
(pattern_guard) @local
[(variable) (constructor) (operator) (name)] @reference
