(package_header (identifier) @name) @namespace.file
(import_header (identifier) @path) @import.namespace
(import_header (identifier) @path (import_alias (_) @alias)) @import.namespace
(import_header (identifier) @path (wildcard_import)) @import.namespace.all

[(class_declaration (type_identifier) @name) (object_declaration (type_identifier) @name)] @definition.class
(class_declaration (type_identifier) @name (class_body) @body) @definition.class
(class_declaration "interface" (type_identifier) @name) @definition.interface
(class_declaration (type_identifier) @name (enum_class_body) @body) @definition.enum
(enum_entry (simple_identifier) @name) @definition.variant
(object_literal "object" @name (class_body) @body) @definition.class @is.file_private
(type_alias (type_identifier) @name (user_type) @type) @definition.type
(delegation_specifier [(user_type) @base (_ . (user_type) @base)])
(type_parameter (type_identifier) @name (user_type)? @type) @type_parameter

(class_declaration (type_identifier) @name (primary_constructor) @definition.method)
(secondary_constructor "constructor" @name) @definition.method @is.constructor
(function_declaration (simple_identifier) @name) @definition.function
(function_declaration (simple_identifier) @name (function_body) @body) @definition.function
(function_declaration (simple_identifier) @name (function_value_parameters) . [(user_type) (nullable_type)] @type) @definition.function
(function_declaration receiver: (_) @owner (simple_identifier) @name) @definition.function
(function_body "=" (_) @return)
(property_declaration (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @type)) @definition.variable
(property_declaration (variable_declaration (simple_identifier) @name) "=" . (_) @value) @definition.variable
(property_declaration receiver: (_) @owner (variable_declaration (simple_identifier) @name)) @definition.variable
(_ (modifiers (visibility_modifier) @visibility (#any-of? @visibility "private" "internal"))) @is.private
(source_file (_ (modifiers (visibility_modifier) @visibility (#eq? @visibility "private"))) @is.file_private)
(function_declaration (modifiers (annotation) @annotation (#match? @annotation "Test$"))) @is.test

[(parameter (simple_identifier) @name) (class_parameter (simple_identifier) @name)] @parameter
[(parameter (simple_identifier) @name [(user_type) (nullable_type)] @type) (class_parameter (simple_identifier) @name [(user_type) (nullable_type)] @type)] @parameter
(class_parameter (binding_pattern_kind) (simple_identifier) @name) @parameter.field
(class_parameter "=") @is.optional
(function_value_parameters (parameter) @is.optional . "=")
(function_value_parameters (parameter_modifiers) @modifier . (parameter) @is.variadic (#eq? @modifier "vararg"))
(function_type (function_type_parameters) @scope)
[(lambda_literal) (anonymous_function)] @scope
(lambda_parameters (variable_declaration (simple_identifier) @name (user_type)? @type) @local)
(multi_variable_declaration (variable_declaration (simple_identifier) @name) @local)
(for_statement (variable_declaration (simple_identifier) @name) . (_) @items) @local
(catch_block (simple_identifier) @name (user_type) @type) @local

(this_expression) @self
(super_expression) @super
(call_expression . (simple_identifier) @name) @call
(call_expression . (navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @name)) @callee) @call
(call_expression . [(simple_identifier) (navigation_expression)] (call_suffix (value_arguments) @arguments)) @call
(call_expression . [(simple_identifier) (navigation_expression)] (call_suffix (annotated_lambda) @last)) @call
(call_expression . (call_expression) @call (call_suffix . (annotated_lambda) @last))
(constructor_invocation (user_type) @type (value_arguments) @arguments) @new
(navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @name)) @member
(callable_reference . (simple_identifier) @reference)
(value_argument (_) @value .) @argument
(value_argument (simple_identifier) @label "=" (_) @value) @argument
(postfix_expression . (_) @value) @same
(elvis_expression . (_) @value (_) @other .) @either
(as_expression [(user_type) (nullable_type)] @type) @cast
(indexing_expression . (_) @value) @element
(string_literal) @literal.String
(integer_literal) @literal.Int
(boolean_literal) @literal.Boolean
