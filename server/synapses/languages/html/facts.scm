(start_tag (tag_name) @tag (attribute (attribute_name) @key (quoted_attribute_value (attribute_value) @path))
  (#any-of? @tag "script" "link") (#any-of? @key "src" "href") (#match? @path "^[A-Za-z0-9_./-]+$")) @import
(element (start_tag (attribute (attribute_name) @key (quoted_attribute_value (attribute_value) @name)))
  (#eq? @key "id") (#match? @name "^[A-Za-z0-9_-]+$")) @definition.block
