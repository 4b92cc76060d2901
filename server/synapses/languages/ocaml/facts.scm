; Each pattern with children costs this grammar time to compile, so the lowering reads the fields.
(open_module) @import.open
(include_module) @import.include
(module_binding) @definition.module
(module_type_definition) @definition.interface
(type_binding) @definition.type
(constructor_declaration) @definition.variant
(field_declaration) @definition.field
(class_binding) @definition.class
(method_definition) @definition.method
[(let_binding) (external) (value_specification)] @definition.function
(inheritance_definition) @base

[(let_expression) (fun_expression) (match_case) (for_expression) (let_module_expression)] @scope
[(let_open_expression) (local_open_expression)] @scope
[(value_pattern) (module_parameter)] @local
[(value_path) (constructor_path) (type_constructor_path)] @reference @dotted
[(application_expression) (infix_expression) (method_invocation) (new_expression)] @call
