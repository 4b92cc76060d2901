(include_directive (list (word) @import))
(variable_assignment name: (_) @name) @definition.variable
(rule (targets . (word) @name) (#not-match? @name "^[.]")) @definition.block
