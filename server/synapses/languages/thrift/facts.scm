(include_statement (string) @path) @import
[(struct_definition type: (_) @name) (union_definition type: (_) @name) (exception_definition . (identifier) @name)] @definition.struct
(enum_definition type: (_) @name) @definition.enum
(service_definition . type: (_) @name) @definition.interface
(function_definition (identifier) @name) @definition.method
(typedef_definition (typedef_identifier) @name) @definition.type
(const_definition (identifier) @name) @definition.constant
