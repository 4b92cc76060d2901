(document (object (pair key: (_) @name) @definition.key))
