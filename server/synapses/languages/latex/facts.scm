(latex_include path: (_ (path) @path)) @import
(new_command_definition declaration: (_ (command_name) @name)) @definition.macro
[(chapter text: (_ (text) @name)) (section text: (_ (text) @name)) (subsection text: (_ (text) @name))] @definition.section
