[(object_type_definition (name) @name) (input_object_type_definition (name) @name)] @definition.struct
(interface_type_definition (name) @name) @definition.interface
(enum_type_definition (name) @name) @definition.enum
[(union_type_definition (name) @name) (scalar_type_definition (name) @name)] @definition.type
(field_definition (name) @name (type) @type) @definition.field
(implements_interfaces (named_type) @base.implements)
[(operation_definition (name) @name) (fragment_definition (fragment_name) @name)] @definition.block
