(command name: (_) @command . argument: (_) @path (#any-of? @command "source" ".")) @import.all @is.exported

(function_definition name: (_) @name body: (_) @body) @definition.function
(program [(variable_assignment name: (variable_name) @name) @definition.variable (declaration_command (variable_assignment name: (variable_name) @name) @definition.variable)])

(command name: (command_name (word) @name) (#not-match? @name "^(source|[.:])$|/")) @call
(command name: (_) @command . argument: (word) @reference (#any-of? @command "trap" "run"))
