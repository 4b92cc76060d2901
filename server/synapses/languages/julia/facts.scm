; Each pattern with children costs this grammar time to compile, so the lowering reads the children.
[(using_statement) (import_statement)] @import
(export_statement) @import.exports
(module_definition) @definition.module
(struct_definition) @definition.struct
[(abstract_definition) (primitive_definition)] @definition.class
[(function_definition) (assignment)] @definition.function
(macro_definition) @definition.macro
[(arrow_function_expression) (do_clause) (let_statement) (for_statement) (catch_clause)] @scope
(for_binding) @local
[(call_expression) (broadcast_call_expression) (macrocall_expression)] @call
