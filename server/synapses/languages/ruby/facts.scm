(call method: (identifier) @method arguments: (argument_list (string (string_content) @path)) (#match? @method "^require")) @import

(class name: (constant) @name) @definition.class
(module name: (constant) @name) @definition.trait
(superclass (_) @base)
(method name: (_) @name) @definition.function
(method name: (identifier) @name (#eq? @name "initialize")) @is.constructor
(assignment left: (instance_variable) @name right: (_) @value) @definition.attribute

(method_parameters (identifier) @parameter)
(assignment left: (identifier) @name right: (_) @value) @local

(self) @self
(instance_variable) @name @member
(call !receiver method: (identifier) @name arguments: (_)? @arguments) @call
(call receiver: (_) @receiver method: (identifier) @name arguments: (_)? @arguments) @call
(call receiver: (_) @receiver method: (identifier) @name arguments: (_)? @arguments (#eq? @name "new")) @new
(body_statement (identifier) @call.bare)
