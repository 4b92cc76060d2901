(binding attrpath: (_) @name) @definition.key
((path_expression) @path (#match? @path "^[.].*[.]nix$")) @import
(apply_expression function: (_) @function argument: (path_expression) @path @import (#match? @function "(import|callPackage)$"))
