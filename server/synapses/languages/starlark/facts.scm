(module (function_definition name: (_) @name body: (_) @body) @definition.function)
(module (expression_statement (assignment left: (identifier) @name) @definition.variable))
(module (expression_statement (call arguments: (argument_list
  (keyword_argument name: (_) @key value: (string (string_content) @name))) (#eq? @key "name")) @definition.block))
(call function: (identifier) @function arguments: (argument_list . (string (string_content) @path)) (#eq? @function "load")) @import
