; inherits: c
(namespace_definition name: (_) @name body: (_) @body) @namespace
(namespace_definition !name body: (_ (function_definition) @is.file_private))
(namespace_definition body: (_ (_ (storage_class_specifier) @storage (#eq? @storage "static")) @is.file_private))
(using_declaration (qualified_identifier) @path) @import.namespace
(using_declaration "namespace" (_) @path) @import.namespace.all
(field_declaration_list (using_declaration) @is.ignored)
(alias_declaration name: (_) @name type: (_) @type) @definition.type
(type_definition type: [(qualified_identifier) (template_type)] @type declarator: (type_identifier) @name) @definition.type

(class_specifier name: (type_identifier) @name body: (_) @body) @definition.class
(class_specifier name: (qualified_identifier scope: (_) @owner name: (type_identifier) @name) body: (_) @body) @definition.class
(struct_specifier name: (qualified_identifier scope: (_) @owner name: (type_identifier) @name) body: (_) @body) @definition.struct
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)

(function_definition
  type: (_)? @type
  declarator: [
    (function_declarator declarator: [(field_identifier) (destructor_name) (operator_name)] @name)
    (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name))]
  body: (_)? @body) @definition.function
(function_definition
  type: (_)? @type
  declarator: [
    (function_declarator declarator: (qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name) (operator_name)] @name))
    (_ (function_declarator declarator: (qualified_identifier scope: (_) @owner name: [(identifier) (operator_name)] @name)))]
  body: (_)? @body) @definition.function
(function_definition
  type: (_)? @type
  declarator: [
    (function_declarator declarator: (qualified_identifier scope: (_) @outer name: (qualified_identifier scope: (_) @owner name: (_) @name)))
    (_ (function_declarator declarator: (qualified_identifier scope: (_) @outer name: (qualified_identifier scope: (_) @owner name: (_) @name))))]
  body: (_)? @body) @definition.function
; A test macro with a body is a method of its fixture.
(function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @macro @is.ignored
    parameters: (_ . (_ (type_identifier) @owner) . (_ (type_identifier) @name) .))
  body: (_) @body
  (#match? @macro "^(TYPED_)?TEST(_[FP])?$")) @definition.function @is.test
(field_declaration
  type: (_) @type
  declarator: [
    (function_declarator declarator: [(field_identifier) (operator_name)] @name)
    (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name))]) @definition.function @is.prototype
(declaration !type declarator: (function_declarator declarator: (identifier) @name)) @definition.function @is.prototype
(field_declaration_list (_ (storage_class_specifier) @storage (#eq? @storage "static")) @is.static)
(friend_declaration (declaration) @is.ignored)
(field_declaration type: (_) @type declarator: (reference_declarator (field_identifier) @name)) @definition.field

(optional_parameter_declaration type: (_) @type) @parameter @is.optional
(optional_parameter_declaration declarator: [(identifier) @name (_ (identifier) @name)]) @parameter
(variadic_parameter_declaration) @parameter @is.variadic
(for_range_loop type: (_) @type declarator: [(identifier) @name (_ (identifier) @name)] right: (_) @items) @local
(lambda_expression) @scope

(this) @self
(qualified_identifier) @dotted
(call_expression function: [(qualified_identifier) (template_function)] @name arguments: (_) @arguments) @call
(call_expression function: (field_expression argument: (_) @receiver field: (template_method name: (_) @name)) arguments: (_) @arguments) @call
(new_expression type: (_) @type arguments: (_)? @arguments) @new
(compound_literal_expression type: (_) @type value: (_) @arguments) @new
(declaration type: [(type_identifier) (qualified_identifier) (template_type)] @type
  declarator: (init_declarator value: [(argument_list) (initializer_list)] @arguments) @new)
(call_expression function: (qualified_identifier name: (template_function name: (_) @maker arguments: (_ . (_) @type)))
  arguments: (_) @arguments (#any-of? @maker "make_unique" "make_shared")) @new
(call_expression function: (template_function name: (_) @keyword arguments: (_ . (_) @type)) (#match? @keyword "_cast$")) @cast @is.ignored
(call_expression function: (qualified_identifier) @function arguments: (_ . (_) @value) (#eq? @function "std::move")) @same @is.ignored
