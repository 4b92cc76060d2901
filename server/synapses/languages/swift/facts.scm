(import_declaration (identifier) @path) @import

(class_declaration name: (type_identifier) @name body: (_) @body) @definition.class
(class_declaration "struct" name: (_) @name) @definition.struct
(class_declaration "enum" name: (_) @name) @definition.enum
(class_declaration "extension" name: (_) @name) @definition.extension
(protocol_declaration name: (_) @name body: (_) @body) @definition.interface
(enum_entry name: (_) @name) @definition.variant
(typealias_declaration . (_)? name: (type_identifier) @name "=" (user_type) @type) @definition.type
(typealias_declaration (type_identifier) @name (function_type) @type) @definition.type
(inheritance_specifier inherits_from: (_) @base)
(type_parameter . (type_identifier) @name (user_type)? @type) @type_parameter

[(function_declaration name: (simple_identifier) @name body: (_) @body) (protocol_function_declaration name: (simple_identifier) @name)] @definition.function
[(function_declaration name: (simple_identifier) @name "->" . (_) @type) (protocol_function_declaration name: (simple_identifier) @name "->" . (_) @type)] @definition.function
(init_declaration "init" @name) @definition.method @is.constructor
(property_declaration name: (pattern bound_identifier: (_) @name) (type_annotation (_) @type)? value: (_)? @value) @definition.variable
(protocol_property_declaration name: (pattern bound_identifier: (_) @name) (type_annotation (_) @type)) @definition.field
(_ (modifiers (visibility_modifier) @visibility (#any-of? @visibility "private" "fileprivate"))) @is.private
(source_file (_ (modifiers (visibility_modifier) @visibility (#any-of? @visibility "private" "fileprivate"))) @is.file_private)
(_ (modifiers (property_modifier) @modifier (#any-of? @modifier "static" "class"))) @is.static

(parameter external_name: (_)? @label name: (simple_identifier) @name ":" (_) @type .) @parameter
(parameter external_name: (_)? @label name: (simple_identifier) @name ":" (_) @type . "...") @parameter @is.variadic
(_ (parameter) @is.optional . "=")
(lambda_literal) @scope @literal.closure
(lambda_parameter . name: (simple_identifier) @name (user_type)? @type) @local
(for_statement item: (pattern bound_identifier: (_) @name) collection: (_) @items) @local
(if_statement bound_identifier: (_) @name . "=" . (_) @value) @local
(guard_statement bound_identifier: (_) @name . "=" . (_) @value) @local

(self_expression) @self
(super_expression) @super
(call_expression . (simple_identifier) @name) @call
(call_expression . (navigation_expression target: (_) @receiver suffix: (_ suffix: (_) @name)) @callee) @call
(call_expression . [(simple_identifier) (navigation_expression)] (call_suffix (value_arguments) @arguments)) @call
(call_expression . [(simple_identifier) (navigation_expression)] (call_suffix (lambda_literal) @last)) @call
(call_expression . (_) @value (call_suffix (value_arguments "["))) @element @is.ignored
(constructor_expression constructed_type: (_) @type (constructor_suffix (value_arguments) @arguments)) @new
(navigation_expression target: (_) @receiver suffix: (_ suffix: (_) @name)) @member
(value_argument name: (_)? @label value: (_) @value) @argument
[(try_expression expr: (_) @value) (await_expression expr: (_) @value) (postfix_expression target: (_) @value)] @same
(nil_coalescing_expression . (_) @value (_) @other .) @either
(as_expression (as_operator) . (_) @type) @cast
(line_string_literal) @literal.String
(integer_literal) @literal.Int
