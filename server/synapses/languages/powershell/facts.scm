(command (command_invokation_operator) @operator command_name: (_) @path (#eq? @operator ".") (#match? @path "\\.ps1")) @import
(command command_name: (command_name) @command command_elements: (_ . (command_argument_sep) . [(generic_token) (array_literal_expression)] @path)
  (#match? @command "^[Ii]mport-[Mm]odule$")) @import
(command command_name: (command_name) @command command_elements: (_ (generic_token) @word . (command_argument_sep) . (_) @path)
  (#eq? @command "using") (#eq? @word "module")) @import

(function_statement (function_name) @name) @definition.function
(script_block_expression (script_block (script_block_body (statement_list (function_statement) @is.file_private))))
(class_statement . (simple_name) @name) @definition.class
(class_statement (simple_name) (simple_name) @base)
(enum_statement . (simple_name) @name) @definition.enum
(enum_member (simple_name) @name) @definition.variant
(class_property_definition (type_literal (_) @type)? (variable) @name) @definition.field
(class_method_definition (type_literal (_) @type)? (simple_name) @name) @definition.method
(class_method_definition (class_attribute) @attribute (#match? @attribute "^[Ss]tatic$")) @is.static

(class_method_parameter (type_literal (_) @type)? (variable) @name) @parameter
(script_parameter (variable) @name) @local
(script_parameter (attribute_list (attribute (type_literal (_) @type))) (variable) @name) @local
(assignment_expression . (left_assignment_expression) @name value: (_) @value) @local
(foreach_statement (variable) @name (pipeline) @items) @local

(variable) @dotted
((variable) @self (#match? @self "^[$][Tt]his$"))
(command command_name: [(command_name) @name (command_name_expr (path_command_name) @name)] (#not-match? @name "^using$|[/\\\\$.]")) @call
(invokation_expression . (_) @receiver (member_name (simple_name) @name) (argument_list (_)? @arguments)) @call
(invokation_expression . (type_literal (_) @type) (member_name (simple_name) @name) (#match? @name "^[Nn]ew$")) @new
(member_access . (_) @receiver (member_name (simple_name) @name)) @member
(type_literal (_) @value) @same
(type_spec) @dotted
(cast_expression (type_literal (_) @type)) @cast
(element_access . (_) @value) @element
