[(table . (_) @name) (table_array_element . (_) @name)] @definition.section
(document (pair . (_) @name) @definition.key)
(table (pair . (_) @name) @definition.key)
