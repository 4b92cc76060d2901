(import path: (_) @path) @import.all
(message (message_name) @name (message_body) @body) @definition.struct
(field (type) @type (identifier) @name) @definition.field
(enum (enum_name) @name (enum_body) @body) @definition.enum
(service (service_name) @name) @definition.interface
(rpc (rpc_name) @name) @definition.method
(rpc (message_or_enum_type) @reference.type)
