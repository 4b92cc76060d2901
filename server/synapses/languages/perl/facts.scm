; Each pattern with children costs this grammar time to compile, so the lowering reads the fields.
[(use_statement) (require_expression)] @import
[(package_statement) (class_statement)] @definition.class
[(subroutine_declaration_statement) (method_declaration_statement)] @definition.function
(block) @scope
[(assignment_expression) (for_statement) (mandatory_parameter) (optional_parameter)] @local
[(function_call_expression) (ambiguous_function_call_expression) (method_call_expression) (bareword)] @call
(refgen_expression) @reference
