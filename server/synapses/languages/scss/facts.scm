[(use_statement (string_value) @path) (import_statement (string_value) @path) (forward_statement (string_value) @path)] @import
(stylesheet (rule_set (selectors) @name (block) @body) @definition.block)
(stylesheet (declaration (property_name) @name) @definition.variable)
[(mixin_statement name: (_) @name (block) @body) (function_statement name: (_) @name (block) @body)] @definition.function
