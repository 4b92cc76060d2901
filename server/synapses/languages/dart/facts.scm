(import_specification (configurable_uri . (_) @path) . ";") @import.all
(import_specification (configurable_uri . (_) @path) . (combinator "hide")) @import.all
(import_specification (configurable_uri . (_) @path) . (combinator "show" (identifier) @name)) @import
(import_specification (configurable_uri . (_) @path) (identifier) @alias) @import
(library_export (configurable_uri . (_) @path)) @import.all @is.exported
(part_directive (uri) @path) @import.all @is.exported
(part_of_directive (uri) @path) @import.all
; A library's parts see what it imports.
((import_or_export (library_import (_) @is.exported)) (part_directive))

(class_definition name: (_) @name body: (_) @body) @definition.class
(mixin_declaration (identifier) @name (class_body) @body) @definition.trait
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(enum_constant name: (_) @name) @definition.variant
(extension_declaration class: (type_identifier) @name) @definition.extension
(extension_type_declaration name: (_) @name) @definition.class
(type_alias . (type_identifier) @name "=" . (_) @type) @definition.type
[(superclass (type_identifier) @base) (mixin_declaration (type_identifier) @base) (mixins (type_identifier) @base.mixin) (interfaces (type_identifier) @base.implements)]
(type_parameter . (type_identifier) @name (type_bound . (type_identifier) @type)?) @type_parameter

[(function_signature name: (_) @name) (getter_signature name: (_) @name) (setter_signature name: (_) @name)] @definition.function
[(function_signature . (type_identifier) @type name: (_) @name) (getter_signature . (type_identifier) @type name: (_) @name)] @definition.function
[(getter_signature) (setter_signature)] @is.property
[(constructor_signature (identifier) @name . (formal_parameter_list))
 (constant_constructor_signature (identifier) @name . (formal_parameter_list))
 (factory_constructor_signature (identifier) @name . (formal_parameter_list))
 (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))] @definition.method
[(constructor_signature . (identifier) @type . (identifier) @name)
 (constant_constructor_signature (identifier) @type . (identifier) @name)
 (factory_constructor_signature . (identifier) @type . (identifier) @name)] @definition.method @is.static
[(method_signature "static" (_) @is.static) (declaration "static" (_) @is.static)]
[(initialized_identifier . (identifier) @name) (static_final_declaration . (identifier) @name)] @definition.variable
[(initialized_identifier . (identifier) @name (_) @value .) (static_final_declaration . (identifier) @name (_) @value .)] @definition.variable

(formal_parameter (identifier) @name) @parameter
(formal_parameter [(type_identifier) (function_type)] @type (identifier) @name) @parameter
(formal_parameter [(constructor_param (identifier) @name) (super_formal_parameter (identifier) @name)]) @parameter
(optional_formal_parameters (formal_parameter) @is.optional)
[(formal_parameter (formal_parameter_list) @scope) (function_type) @scope]
[(function_expression) (for_statement) (switch_expression_case) (switch_statement_case)] @scope
(initialized_variable_definition (type_identifier)? @type name: (_) @name) @local
(initialized_variable_definition name: (_) @name (_) @value .) @local
(for_loop_parts (type_identifier)? @type name: (_) @name (_) @items .) @local
(catch_parameters (identifier) @local)
(variable_pattern (type_identifier)? @type (identifier) @name) @local

; A chain is a flat run of selectors. Each stands for the value of the chain up to it.
(this) @self
(super) @super
((identifier) @name . (selector (argument_part (arguments) @arguments)) @call)
((_) @receiver . (selector (_ . (identifier) @name .)) @member)
((_) @receiver . (selector (_ . (identifier) @name .)) . (selector (argument_part (arguments) @arguments)) @call)
((super) @receiver . (unconditional_assignable_selector (identifier) @name) @member)
((super) @receiver . (unconditional_assignable_selector (identifier) @name) . (selector (argument_part (arguments) @arguments)) @call)
((_) @receiver . (cascade_section . (cascade_selector (identifier) @name) . (argument_part (arguments) @arguments) @call))
((_) @value . [(cascade_section) (selector "!")] @same)
((_) @value . (selector (_ (index_selector))) @element)
[(new_expression (type_identifier) @type . (type_arguments)? . (arguments) @arguments)
 (const_object_expression (type_identifier) @type . (type_arguments)? . (arguments) @arguments)] @new
[(new_expression (type_identifier) @qualifier (identifier) @name (arguments) @arguments)
 (const_object_expression (type_identifier) @qualifier (identifier) @name (arguments) @arguments)] @call
[(argument . (identifier) @reference .) (named_argument (label) . (identifier) @reference .) (type_test (type_identifier) @reference.type)]
(argument (_) @value .) @argument
(named_argument (label (_) @label) (_) @value .) @argument
[(await_expression (_) @value .) (parenthesized_expression (_) @value .)] @same
(type_cast_expression (type_cast (type_identifier) @type)) @cast
(string_literal) @literal.String
[(list_literal) (set_or_map_literal)] @literal.Collection
