(preproc_include path: (_) @path) @import

(function_definition
  type: (_) @type
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (_ (function_declarator declarator: (identifier) @name))
    (_ (_ (function_declarator declarator: (identifier) @name)))]
  body: (_) @body) @definition.function
(_ (storage_class_specifier) @storage (#eq? @storage "static")) @is.file_private

(struct_specifier name: (type_identifier) @name body: (_) @body) @definition.struct
(field_declaration type: (_) @type declarator: [(field_identifier) @name (_ (field_identifier) @name)]) @definition.field
(preproc_function_def name: (identifier) @name) @definition.macro

(parameter_declaration type: (_) @type declarator: [(identifier) @name (_ (identifier) @name)]) @parameter
(declaration type: (_) @type declarator: [(identifier) @name (init_declarator declarator: (identifier) @name)]) @definition.variable

(call_expression function: (identifier) @name arguments: (_) @arguments) @call
(call_expression function: (field_expression argument: (_) @receiver field: (_) @name) @callee arguments: (_) @arguments) @call
(field_expression argument: (_) @receiver field: (_) @name) @member
