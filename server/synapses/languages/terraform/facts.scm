(config_file (body (block (string_lit (template_literal) @name) . (block_start)) @definition.block))
(config_file (body (block . (identifier) @name . (block_start)) @definition.block))
(config_file (body (attribute (identifier) @name) @definition.key))
; Only a local module is an import: an address could hold a token.
(attribute (identifier) @key (expression (literal_value (string_lit (template_literal) @path)))
  (#eq? @key "source") (#match? @path "^[.][.]?/")) @import
