(package_clause name: (_) @name !body) @namespace.file
[(package_clause name: (_) @name body: (_) @body) (package_object name: (_) @name body: (_) @body)] @namespace
[(import_declaration) (export_declaration)] @import

[(class_definition name: (_) @name body: (_)? @body) (object_definition name: (_) @name body: (_)? @body)] @definition.class
(trait_definition name: (_) @name body: (_)? @body) @definition.trait
(enum_definition name: (_) @name body: (_) @body) @definition.enum
[(simple_enum_case name: (_) @name) (full_enum_case name: (_) @name)] @definition.variant
(full_enum_case (class_parameters (_) @is.ignored))
(instance_expression "new" @name (template_body) @body) @definition.class @is.file_private
(instance_expression [(type_identifier) (generic_type) (stable_type_identifier)] @base (template_body))
(type_definition name: (_) @name type: (_)? @type) @definition.type
(extends_clause [(type_identifier) (generic_type) (stable_type_identifier)] @base.mixin)
(extends_clause (compound_type (_) @base.mixin))
(enum_case_definitions (_ (extends_clause (_) @is.ignored)))
(type_parameters (identifier) @type_parameter)
(type_parameters (_ name: (identifier) @type_parameter))

(class_definition name: (_) @name . (class_parameters) @definition.method)
(class_definition name: (_) @name . [(type_parameters) (access_modifier) (annotation)] . (class_parameters) @definition.method)
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(function_declaration name: (_) @name return_type: (_)? @type) @definition.function
(function_definition name: (_) @name (#eq? @name "this")) @is.constructor
(extension_definition (parameters . (parameter type: (type_identifier) @owner)) (function_definition name: (_) @name) @definition.function)
(function_definition body: (_) @return)
(object_definition body: (_ (function_definition) @is.static))
[(val_definition pattern: (identifier) @name type: (_)? @type value: (_) @value)
 (var_definition pattern: (identifier) @name type: (_)? @type value: (_) @value)
 (val_declaration name: (_) @name type: (_) @type)
 (var_declaration name: (_) @name type: (_) @type)
 (given_definition name: (_) @name return_type: (_) @type)] @definition.variable

(parameter name: (_) @name type: (_) @type) @parameter
(class_parameter name: (_) @name type: (_) @type) @parameter.field
[(parameter default_value: (_)) (class_parameter default_value: (_))] @is.optional
[(parameter type: (repeated_parameter_type)) (class_parameter type: (repeated_parameter_type))] @is.variadic
(function_definition (parameters) (parameters (parameter) @is.optional))
(function_declaration (parameters) (parameters (parameter) @is.optional))
[(parameters "implicit" (parameter) @is.optional) (parameters "using" (parameter) @is.optional)]
[(lambda_expression) (case_clause) (for_expression) (extension_definition)] @scope
(call_expression arguments: (block) @scope)
(lambda_expression parameters: (identifier) @local)
[(binding name: (_) @name type: (_)? @type) (typed_pattern pattern: (identifier) @name type: (_) @type) (capture_pattern name: (_) @name)] @local
([(tuple_pattern (identifier) @local) (case_class_pattern (identifier) @local) (case_clause pattern: (identifier) @local) (infix_pattern (identifier) @local)]
  (#match? @local "^[a-z]"))
(enumerator . (identifier) @name "<-" . (_) @items) @local
(enumerator . (identifier) @name "=" . (_) @value) @local

((identifier) @self (#eq? @self "this"))
((identifier) @super (#eq? @super "super"))
(call_expression function: [(identifier) @name (generic_function function: (identifier) @name)]) @call
(call_expression function: [
  (field_expression value: (_) @receiver field: (_) @name) @callee
  (generic_function function: (field_expression value: (_) @receiver field: (_) @name) @callee)]) @call
(call_expression function: [(identifier) (generic_function) (field_expression)] arguments: [(arguments) @arguments (block) @last (case_block) @last (colon_argument) @last]) @call
(call_expression function: (call_expression) @value) @same
(infix_expression left: (_) @receiver operator: (identifier) @name right: (_) @last) @call
(instance_expression [(type_identifier) (generic_type) (stable_type_identifier)] @type . (arguments)? @arguments .) @new
(field_expression value: (_) @receiver field: (_) @name) @member
[(field_expression value: (identifier) @reference) (arguments (identifier) @reference)]
(case_class_pattern type: (_) @reference.type)
(arguments (assignment_expression left: (identifier) @label right: (_) @value) @argument)
[(block (_) @value .) (indented_block (_) @value .) (generic_function function: (_) @value)] @same
(generic_function function: (field_expression field: (_) @name) type_arguments: (_ (_) @type) (#eq? @name "asInstanceOf")) @cast
[(string) (interpolated_string_expression)] @literal.String
(integer_literal) @literal.Int
(boolean_literal) @literal.Boolean
