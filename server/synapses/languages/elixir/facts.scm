(call target: (identifier) @keyword (arguments . (alias) @name) (do_block) @body (#any-of? @keyword "defmodule" "defprotocol" "defimpl")) @definition.module
(call target: (identifier) @keyword (arguments . (alias) @base.protocol) (#eq? @keyword "defimpl"))
(unary_operator operand: (call target: (identifier) @keyword (arguments [(alias) (atom)] @base.behaviour @module)) (#eq? @keyword "behaviour"))

; The lowering takes a function's head apart.
(call target: (identifier) @keyword (arguments . (_) @head) (#any-of? @keyword "def" "defp" "defdelegate" "defn" "defnp")) @definition.function
(call target: (identifier) @keyword (arguments . (_) @head) (#any-of? @keyword "defmacro" "defmacrop" "defguard" "defguardp")) @definition.macro
(call target: (identifier) @keyword (#any-of? @keyword "defp" "defnp" "defmacrop" "defguardp")) @is.file_private
(unary_operator operand: (call target: (identifier) @keyword (arguments . (_) @head)) (#any-of? @keyword "callback" "macrocallback")) @definition.method @is.abstract
(unary_operator operand: (call target: (identifier) @keyword (arguments . (_) @head)) (#any-of? @keyword "type" "typep" "opaque")) @definition.type
(unary_operator operand: (call target: (identifier) @keyword) (#any-of? @keyword "spec" "type" "typep" "opaque" "callback" "macrocallback")) @scope.types
(call target: (identifier) @keyword (arguments . (string . (quoted_content) @name .)) (do_block) @body (#eq? @keyword "test")) @definition.function @is.test @is.file_private

(call target: (identifier) @keyword (arguments . [(alias) (atom) (identifier) (dot)] @path) (#any-of? @keyword "alias" "import" "require" "use")) @import

(alias) @module
(struct (alias) @reference.module)
(dot left: [(atom) (dot right: (alias))] @module)
(dot left: (identifier) @module (#eq? @module "__MODULE__"))
(call target: (identifier) @name (arguments)? @arguments (do_block)? @last
  (#not-match? @name "^(def(p|macrop?|guardp?|delegate|module|protocol|impl|struct|exception)?|alias|import|require|use|test)$")
  (#not-match? @name "^(case|cond|for|if|unless|with|try|receive|quote|unquote|unquote_splicing)$")) @call
(call target: (dot left: [(alias) (atom) (dot right: (alias))] @qualifier right: (identifier) @name) (arguments)? @arguments (do_block)? @last) @call
(call target: (dot left: (identifier) @receiver right: (identifier) @name) (arguments) @arguments) @call
(binary_operator left: (_) @first "|>" right: (identifier) @name @call)
(unary_operator "@" operand: (call) @is.name)
(unary_operator "&" operand: (binary_operator left: (identifier) @name "/" right: (integer) @arity)) @reference.function
(unary_operator "&" operand: (binary_operator
  left: (call target: (dot left: (_) @qualifier right: (identifier) @name)) @is.name "/" right: (integer) @arity)) @reference.function
