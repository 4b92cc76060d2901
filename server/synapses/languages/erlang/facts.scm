[(pp_include file: (string) @path) (pp_include_lib file: (string) @path)] @import.all @is.exported
(import_attribute module: (atom) @path funs: (fa fun: (atom) @name)) @import
(behaviour_attribute name: (atom) @path @module @base.behaviour)
(behaviour_attribute name: (atom) @path) @import

(fun_decl clause: (function_clause name: (atom) @name args: (_) @parameters body: (_) @body) @definition.function) @documented
(callback fun: (atom) @name . sigs: (type_sig args: (_) @parameters)) @definition.method @is.abstract
[(type_alias name: (type_name name: (atom) @name)) (opaque name: (type_name name: (atom) @name))] @definition.type
(record_decl name: (atom) @name) @definition.struct
(record_decl fields: (record_field name: (atom) @name) @definition.field)
(pp_define lhs: (macro_lhs name: (_) @name !args)) @definition.constant
(pp_define lhs: (macro_lhs name: (_) @name args: (_) @parameters)) @definition.macro
[(spec) (callback) (type_alias) (opaque) (field_type)] @scope.types

[(remote_module module: (atom) @path) (module name: (atom) @path)] @module @import.used
(call expr: (atom) @name args: (_) @arguments) @call
(call expr: (remote module: (remote_module module: (atom)) @qualifier fun: (atom) @name) args: (_) @arguments) @call
(call expr: (remote module: (remote_module module: (var)) @receiver fun: (atom) @name) args: (_) @arguments) @call
(call expr: (remote module: (remote_module module: (macro_call_expr) @macro) fun: (atom) @name) args: (_) @arguments (#eq? @macro "?MODULE")) @call
(macro_call_expr name: (_) @name args: (_) @arguments) @call
(macro_call_expr name: (_) @name !args) @reference
(internal_fun fun: (atom) @name arity: (arity value: (_) @arity)) @reference.function
(external_fun module: (module name: (atom)) @qualifier fun: (atom) @name arity: (arity value: (_) @arity)) @reference.function
(record_name name: (atom) @name) @reference.record
