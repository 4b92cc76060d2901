(import (string (string_content) @path)) @import
(bind function: (_) @name) @definition.function
(bind . (id) @name !function) @definition.variable
