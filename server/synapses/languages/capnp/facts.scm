(import_path) @import
(struct . (type_identifier) @name) @definition.struct
(interface . (type_identifier) @name) @definition.interface
(method (method_identifier) @name) @definition.method
(enum (enum_identifier) @name) @definition.enum
