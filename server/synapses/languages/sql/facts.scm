(create_table (object_reference name: (_) @name) (column_definitions) @body) @definition.struct
(column_definition name: (_) @name) @definition.field
([(create_view (object_reference name: (_) @name)) (create_materialized_view (object_reference name: (_) @name))]) @definition.struct
(create_type (object_reference name: (_) @name)) @definition.type
(create_function . (keyword_create) (keyword_function) . (object_reference name: (_) @name)) @definition.function
(create_index column: (_) @name) @definition.block
