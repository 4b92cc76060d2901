(section (title) @name) @definition.section
(directive name: (_) @directive body: (body (arguments) @path) (#any-of? @directive "include" "literalinclude")) @import
