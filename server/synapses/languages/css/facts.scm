(import_statement [(string_value) @path (call_expression (arguments (string_value) @path))]) @import
(stylesheet (rule_set (selectors) @name (block) @body) @definition.block)
(keyframes_statement (keyframes_name) @name) @definition.block
