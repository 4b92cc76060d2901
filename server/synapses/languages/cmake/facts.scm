(function_def (function_command (argument_list . (argument) @name))) @definition.function
(macro_def (macro_command (argument_list . (argument) @name))) @definition.macro
(normal_command (identifier) @command (argument_list . (argument) @name)
  (#match? @command "^(add_library|add_executable|add_custom_target|project|option)$")) @definition.block
(normal_command (identifier) @command (argument_list . (argument) @path)
  (#match? @command "^(include|add_subdirectory)$")) @import
