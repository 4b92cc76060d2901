(call !receiver method: (identifier) @method arguments: (argument_list (string . (string_content) @path .))
  (#any-of? @method "require" "require_relative" "autoload")) @import

(class name: [(constant) @name (scope_resolution scope: (_) @owner name: (_) @name)]) @definition.class
(module name: [(constant) @name (scope_resolution scope: (_) @owner name: (_) @name)]) @definition.trait
(superclass [(constant) (scope_resolution)] @base)
(body_statement (call !receiver method: (identifier) @method arguments: (argument_list [(constant) (scope_resolution)] @base.mixin)
  (#any-of? @method "include" "prepend" "extend")))
(method name: (_) @name @is.name) @definition.function
(singleton_method name: (_) @name @is.name) @definition.function @is.static
(singleton_class body: (_ (method) @is.static))
(method name: (identifier) @name (#eq? @name "initialize")) @is.constructor
(call !receiver method: (identifier) @method arguments: (argument_list (simple_symbol) @definition.method) (#match? @method "^attr_(reader|accessor)$"))
(assignment left: (constant) @name right: (_) @value) @definition.constant
[(assignment left: (instance_variable) @name right: (_) @value) (operator_assignment left: (instance_variable) @name right: (_) @value)] @definition.attribute
[(method body: (body_statement (_) @return .)) (singleton_method body: (body_statement (_) @return .)) (return (argument_list . (_) @return .))]

[(method_parameters (identifier) @parameter) (block_parameters (identifier) @parameter) (lambda_parameters (identifier) @parameter)]
[(optional_parameter name: (_) @name) (keyword_parameter name: (_) @name) (block_parameter name: (_) @name)] @parameter @is.optional
[(splat_parameter name: (_) @name) (hash_splat_parameter name: (_) @name)] @parameter @is.variadic
[(assignment left: (identifier) @name right: (_) @value) (operator_assignment left: (identifier) @name right: (_) @value)] @local
[(destructured_parameter (identifier) @local) (left_assignment_list (identifier) @local) (exception_variable (identifier) @local) (for pattern: (identifier) @local)]
[(block) (do_block) (lambda)] @scope

(self) @self
(instance_variable) @name @member
(scope_resolution) @dotted
(identifier) @call.bare
[(call method: (identifier) @is.name) (setter (identifier) @is.name) (alias (identifier) @is.name)]
(call !receiver method: (identifier) @name arguments: (_)? @arguments) @call
(call receiver: (_) @receiver method: (identifier) @name arguments: (_)? @arguments) @call
(call receiver: (_) @receiver method: (identifier) @name (#eq? @name "new")) @new
(assignment left: (call) @is.ignored)
[(call receiver: [(constant) (scope_resolution)] @reference) (argument_list [(constant) (scope_resolution)] @reference)]
[(assignment right: (_) @value) (operator_assignment right: (_) @value)] @same
(binary left: (_) @value "||" right: (_) @other) @either
(string) @literal.String
(array) @literal.Array
(hash) @literal.Hash
