(call function: (identifier) @function arguments: (arguments . (argument value: (string) @path)) (#any-of? @function "source" "sys.source")) @import.all @is.exported
(call function: (identifier) @function arguments: (arguments . (argument value: [(identifier) (string)] @path)) (#any-of? @function "library" "require")) @import

(binary_operator lhs: (identifier) @name operator: ["<-" "="] rhs: (_) @value) @local
(program (binary_operator lhs: [(identifier) (string)] @name operator: ["<-" "="] rhs: (_) @value) @definition.variable)
(program (binary_operator lhs: [(identifier) (string)] @name operator: ["<-" "="] rhs: (function_definition body: (_) @body)) @definition.function)
(function_definition body: (braced_expression
  (binary_operator lhs: (identifier) @name operator: ["<-" "="] rhs: (function_definition body: (_) @body)) @definition.function @is.private))

; R6 and reference classes, then S4.
(program (binary_operator lhs: (identifier) @name rhs: (call function: (_) @maker) (#match? @maker "^(R6::|methods::)?(R6Class|setRefClass)$")) @definition.class)
(program (call function: (identifier) @maker arguments: (arguments . (argument value: (string) @name)) (#eq? @maker "setClass")) @definition.class)
(program (call function: (identifier) @maker arguments: (arguments . (argument value: (string) @name)) (#eq? @maker "setGeneric")) @definition.function)
(argument name: (identifier) @label value: [(identifier) (string)] @base (#any-of? @label "inherit" "contains"))
(argument name: (identifier) @section value: (call arguments: (arguments (argument name: (_) @name value: (function_definition body: (_) @body)) @definition.method))
  (#any-of? @section "public" "private" "active" "methods"))
(argument name: (identifier) @name (#eq? @name "initialize")) @is.constructor
(binary_operator lhs: (extract_operator lhs: (identifier) @object rhs: (identifier) @name) operator: "<-" rhs: (call) @value
  (#any-of? @object "self" "private")) @definition.attribute

(function_definition) @scope
(parameter name: (_) @name) @local
(for_statement variable: (identifier) @local)

(identifier) @dotted
((identifier) @self (#any-of? @self "self" "private" ".self"))
((identifier) @super (#eq? @super "super"))
(extract_operator lhs: (_) @receiver rhs: (identifier) @name) @member
(call function: [(identifier) (namespace_operator)] @name arguments: (_) @arguments) @call
(call function: (extract_operator lhs: (_) @receiver rhs: (identifier) @name) @callee arguments: (_) @arguments) @call
(call function: (extract_operator lhs: (_) @receiver rhs: (identifier) @name) (#eq? @name "new")) @new
(binary_operator operator: "special" @name (#not-match? @name "^%(>|in|/|[*])?%$")) @call
(binary_operator lhs: (call) @is.name operator: ["<-" "<<-" "="])
(argument value: (_) @value) @same
(argument value: (identifier) @reference)
