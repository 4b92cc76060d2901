(preproc_include path: (_) @path) @import
(preproc_function_def name: (_) @name) @definition.macro
(preproc_def name: (_) @name value: (_)) @definition.constant

(function_definition
  type: (_)? @type
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (_ (function_declarator declarator: (identifier) @name))
    (_ (_ (function_declarator declarator: (identifier) @name)))]
  body: (_) @body) @definition.function
(declaration
  type: (_) @type
  declarator: [(function_declarator declarator: (identifier) @name) (_ (function_declarator declarator: (identifier) @name))]
) @definition.function @is.prototype
(translation_unit (_ (storage_class_specifier) @storage (#eq? @storage "static")) @is.file_private)
(preproc_ifdef (_ (storage_class_specifier) @storage (#eq? @storage "static")) @is.file_private)
(preproc_if (_ (storage_class_specifier) @storage (#eq? @storage "static")) @is.file_private)

[(struct_specifier name: (type_identifier) @name body: (_) @body) (union_specifier name: (type_identifier) @name body: (_) @body)] @definition.struct
(enum_specifier name: (type_identifier) @name body: (_) @body) @definition.enum
(enumerator name: (_) @name) @definition.variant
(type_definition type: [(struct_specifier !name body: (_) @body) (union_specifier !name body: (_) @body)] declarator: (type_identifier) @name) @definition.struct
(type_definition type: (enum_specifier !name body: (_) @body) declarator: (type_identifier) @name) @definition.enum
(type_definition type: [(struct_specifier name: (_) @type) (type_identifier) @type (primitive_type) @type]
  declarator: [(type_identifier) @name (pointer_declarator (type_identifier) @name)] (#not-eq? @name @type)) @definition.type
(field_declaration type: (_) @type declarator: [(field_identifier) @name (pointer_declarator (field_identifier) @name) (array_declarator (field_identifier) @name)]) @definition.field
(field_declaration declarator: (function_declarator (parenthesized_declarator (_ (field_identifier) @name)))) @definition.field
(declaration type: (_) @type declarator: [
  (identifier) @name
  (pointer_declarator (identifier) @name)
  (array_declarator declarator: (identifier) @name)
  (init_declarator declarator: [(identifier) @name (_ . (identifier) @name)] value: (_) @value)]) @definition.variable
(declaration (storage_class_specifier) @storage declarator: [(identifier) (pointer_declarator (identifier))] (#eq? @storage "extern")) @is.ignored

(parameter_declaration type: (_) @type declarator: (_)) @parameter
(parameter_declaration type: (_) @type !declarator (#not-eq? @type "void")) @parameter
(parameter_declaration declarator: [(identifier) @name (_ (identifier) @name) (_ (_ (identifier) @name)) (function_declarator (_ (_ (identifier) @name)))]) @parameter
(parameter_declaration (function_declarator parameters: (_) @scope))
(compound_statement (compound_statement) @scope)

(call_expression function: (identifier) @name arguments: (_) @arguments) @call
(call_expression function: (field_expression argument: (_) @receiver field: (_) @name) @callee arguments: (_) @arguments) @call
(field_expression argument: (_) @receiver field: (_) @name) @member
(argument_list (identifier) @reference)
(initializer_pair value: (identifier) @reference)
(assignment_expression right: (identifier) @reference)
(pointer_expression argument: (_) @value) @same
(cast_expression type: (_) @type) @cast
(subscript_expression argument: (_) @value) @element
(string_literal) @literal.char
(number_literal) @literal.int
[(true) (false)] @literal.bool

(module_import path: (_) @path) @import.namespace.only

(class_interface "@interface" . (identifier) @name) @definition.class
[(class_interface "@interface" . (identifier) @name "(") (class_implementation "@implementation" . (identifier) @name)] @definition.extension
(protocol_declaration "@protocol" . (identifier) @name) @definition.interface
[(class_interface superclass: (_) @base) (protocol_declaration (protocol_reference_list (identifier) @base))]
(class_interface (parameterized_arguments (type_name) @base.implements))
(method_declaration (method_type) @type . (identifier) @name) @definition.method @is.prototype
(method_definition (method_type) @type . (identifier) @name (compound_statement) @body) @definition.method
[(method_declaration "+") (method_definition "+")] @is.static
(struct_declaration [(type_identifier) (typedefed_specifier) (generic_specifier) (primitive_type) (sized_type_specifier)] @type
  (struct_declarator [(identifier) @name (pointer_declarator declarator: (identifier) @name)])) @definition.field

(method_parameter (method_type) @type (identifier) @name) @parameter
(for_statement type: (_) @type . [(identifier) @name (pointer_declarator (identifier) @name)]) @local
(block_literal) @scope
(method_type) @scope

((identifier) @self (#eq? @self "self"))
((identifier) @super (#eq? @super "super"))
(message_expression receiver: (_) @receiver . method: (_) @name) @call
(message_expression receiver: (_) @receiver . method: (_) @name . (_) @first) @call
(message_expression receiver: (_) @receiver . method: (_) @name . (#any-of? @name "alloc" "new")) @new
(message_expression receiver: (_) @value . method: (_) @name . (#any-of? @name "class" "retain" "autorelease")) @same @is.ignored
