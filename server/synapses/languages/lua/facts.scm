(function_declaration name: (identifier) @name) @definition.function
(function_declaration name: [(dot_index_expression table: (_) @owner field: (_) @name) (method_index_expression table: (_) @owner method: (_) @name)]) @definition.function
(function_declaration "local") @is.file_private
(function_declaration name: (dot_index_expression) @is.ignored) @is.static
[(assignment_statement) (field name: (identifier))] @definition.variable
(chunk (return_statement (expression_list . (_) @value)) @definition.variable)
(variable_declaration (variable_list (identifier) @local.ahead))
(variable_list (dot_index_expression) @is.ignored)
(return_statement (expression_list . (_) @return))

(parameters (identifier) @parameter)
[(function_definition) (for_statement)] @scope
[(for_generic_clause (variable_list (identifier) @local)) (for_numeric_clause name: (_) @local)]

(function_call name: (identifier) @name arguments: (_) @arguments) @call
(function_call name: [(dot_index_expression table: (_) @receiver field: (_) @name) (method_index_expression table: (_) @receiver method: (_) @name)] @callee arguments: (_) @arguments) @call
(function_call name: (identifier) @function arguments: (arguments . (string content: (_) @path) .) (#eq? @function "require")) @module @import
(dot_index_expression table: (_) @receiver field: (_) @name) @member
(arguments (identifier) @reference)
(table_constructor (field name: (identifier) @key value: (_) @value) (#eq? @key "__index")) @same
(binary_expression left: (_) @value "or" right: (_) @other) @either
(string) @literal.string
