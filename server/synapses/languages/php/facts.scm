(namespace_definition name: (_) @name !body) @namespace.file
(namespace_definition name: (_) @name body: (_) @body) @namespace
(namespace_use_declaration (namespace_use_clause . [(name) (qualified_name)] @path alias: (_)? @alias) @import.namespace)
(namespace_use_declaration (namespace_name) @prefix body: (_ (namespace_use_clause . [(name) (qualified_name)] @path alias: (_)? @alias) @import.namespace))
(require_expression [(_ . (string_content) @path .) (_ (_ . (string_content) @path .) .)]) @import
(require_once_expression [(_ . (string_content) @path .) (_ (_ . (string_content) @path .) .)]) @import
(include_expression [(_ . (string_content) @path .) (_ (_ . (string_content) @path .) .)]) @import
(include_once_expression [(_ . (string_content) @path .) (_ (_ . (string_content) @path .) .)]) @import

(class_declaration name: (_) @name body: (_) @body) @definition.class
(anonymous_class "class" @name body: (_) @body) @definition.class @is.file_private
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(trait_declaration name: (_) @name body: (_) @body) @definition.trait
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(enum_case name: (_) @name) @definition.variant
(base_clause (_) @base)
(class_interface_clause (_) @base.implements)
(use_declaration [(name) (qualified_name)] @base.mixin)

[(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) (method_declaration name: (_) @name return_type: (_)? @type body: (_)? @body)] @definition.function
(method_declaration name: (_) @name (#eq? @name "__construct")) @is.constructor
(return_statement (_) @return)
(property_declaration type: (_)? @type (property_element name: (variable_name (name) @name))) @definition.field
(const_declaration (const_element . (name) @name)) @definition.constant
(assignment_expression left: (member_access_expression object: (_) @object name: (name) @name) right: (_) @value (#eq? @object "$this")) @definition.attribute
(_ (static_modifier)) @is.static
(_ (abstract_modifier)) @is.abstract
(_ (visibility_modifier) @visibility (#eq? @visibility "private")) @is.private

(simple_parameter type: (_)? @type name: (_) @name) @parameter
(variadic_parameter name: (_) @name) @parameter @is.variadic
(property_promotion_parameter type: (_)? @type name: (_) @name) @parameter.field
(_ default_value: (_)) @is.optional
(assignment_expression left: (variable_name) @name right: (_) @value) @local
(foreach_statement "as" . [(variable_name) @name (pair (variable_name) @name .)]) @local
(catch_clause type: (_) @type name: (_) @name) @local
[(arrow_function) (anonymous_function)] @scope

(variable_name) @dotted
((variable_name) @self (#eq? @self "$this"))
((relative_scope) @self.type)
((relative_scope) @super (#eq? @super "parent"))
(function_call_expression function: [(name) (qualified_name)] @name arguments: (_) @arguments) @call
[(member_call_expression object: (_) @receiver name: (name) @name arguments: (_) @arguments)
 (nullsafe_member_call_expression object: (_) @receiver name: (name) @name arguments: (_) @arguments)
 (scoped_call_expression scope: (_) @qualifier name: (name) @name arguments: (_) @arguments)] @call
(object_creation_expression . [(name) (qualified_name)] @type (arguments)? @arguments) @new
[(member_access_expression object: (_) @receiver name: (name) @name)
 (nullsafe_member_access_expression object: (_) @receiver name: (name) @name)
 (scoped_property_access_expression scope: (_) @qualifier name: (variable_name (name) @name))
 (class_constant_access_expression . (_) @qualifier (name) @name .)] @member
(class_constant_access_expression . [(name) (qualified_name)] @reference.type)
(binary_expression "instanceof" right: [(name) (qualified_name)] @reference.type)
(argument name: (_)? @label (_) @value .) @argument
(clone_expression (_) @value) @same
(binary_expression left: (_) @value "??" right: (_) @other) @either
