(import_directive "import" . source: (_) @path !alias) @import.all @is.exported
(import_directive import_name: (_) @name . ["," "}"] source: (_) @path) @import @is.exported
(import_directive import_name: (_) @name . alias: (_) @alias source: (_) @path) @import @is.exported
(import_directive !import_name alias: (_) @alias source: (_) @path) @import
(import_directive source: (_) @path alias: (_) @alias) @import
(using_directive (type_alias) @reference.type)

[(contract_declaration name: (_) @name body: (_) @body) (library_declaration name: (_) @name body: (_) @body)] @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(struct_declaration name: (_) @name body: (_) @body) @definition.struct
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(enum_value) @definition.variant
(user_defined_type_definition name: (_) @name) @definition.type
(inheritance_specifier ancestor: (_) @base.mixin)

[(function_definition name: (_) @name body: (_)? @body) (modifier_definition name: (_) @name body: (_)? @body)
 (event_definition name: (_) @name) (error_declaration name: (_) @name)
 (fallback_receive_definition ["fallback" "receive"] @name)] @definition.function
(function_definition name: (_) @name return_type: (_ . (parameter type: (_) @type) .)) @definition.function
(constructor_definition "constructor" @name body: (_) @body) @definition.method @is.constructor
[(state_variable_declaration type: (_) @type name: (_) @name) (struct_member type: (_) @type name: (_) @name)] @definition.field
(constant_variable_declaration type: (_) @type name: (_) @name) @definition.constant
(function_definition (visibility) @visibility (#eq? @visibility "private")) @is.private

[(parameter type: (_) @type name: (_)? @name) (event_parameter type: (_) @type name: (_)? @name) (error_parameter type: (_) @type name: (_)? @name)] @parameter
[(return_type_definition (parameter) @is.ignored) (try_statement (parameter) @is.ignored) (catch_clause (parameter) @is.ignored) (type_name (parameter) @is.ignored)]
[(return_type_definition (parameter type: (_) @type name: (_) @local)) (variable_declaration type: (_) @type name: (_) @local)]

((identifier) @self (#eq? @self "this"))
((identifier) @super (#eq? @super "super"))
[(call_expression) (emit_statement) (revert_statement error: (_)) (modifier_invocation)] @call
(member_expression object: (_) @receiver property: (_) @name) @member
(array_access base: (_) @value) @element
(type_cast_expression (primitive_type) @type) @cast
(call_argument (expression) @value) @argument
; The grammar reads `a && b.c()` as `(a && b).c()`.
[(binary_expression right: (_) @value) (unary_expression argument: (_) @value) (ternary_expression (_) @value .)] @same
(string_literal) @literal.string
(boolean_literal) @literal.bool
