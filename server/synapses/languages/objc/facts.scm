; inherits: c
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
