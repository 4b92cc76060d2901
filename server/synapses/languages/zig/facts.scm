(VarDecl . (IDENTIFIER) @name) @definition.variable
(VarDecl "const" . (IDENTIFIER) @name) @definition.constant
(SuffixExpr . (BUILTINIDENTIFIER) @builtin . (FnCallArguments (_ (_ (STRINGLITERALSINGLE) @path))) @module @import (#eq? @builtin "@import"))
(Decl "usingnamespace" (_ (SuffixExpr . (BUILTINIDENTIFIER) . (FnCallArguments (_ (_ (STRINGLITERALSINGLE) @path))) @import.all @is.exported .)))
(ContainerDecl) @definition.struct
(ContainerField field_member: (_) @name . (PrefixTypeOp)* . (ErrorUnionExpr) @type) @definition.field
(ContainerDecl (ContainerDeclType "enum") (ContainerField . (ErrorUnionExpr (SuffixExpr . (IDENTIFIER) @name .))) @definition.variant)
(Decl (FnProto function: (_) @name (ErrorUnionExpr) @type .) (Block)? @body) @definition.function
(TestDecl "test" @name (Block) @body) @definition.function @is.test @is.file_private

(ParamDecl parameter: (_) @name) @parameter
(ParamDecl parameter: (_) @name (ParamType (ErrorUnionExpr) @type .)) @parameter
(SuffixExpr (FnProto) @scope)
[(IfStatement) (IfExpr) (WhileStatement) (WhileExpr) (ForStatement) (ForExpr) (SwitchProng)] @scope
[(Payload (IDENTIFIER) @local) (PtrPayload (IDENTIFIER) @local) (PtrIndexPayload (IDENTIFIER) @local) (PtrListPayload (IDENTIFIER) @local)]
[(IfPrefix (_) @value . (PtrPayload (IDENTIFIER) @local)) (WhilePrefix (_) @value . (PtrPayload (IDENTIFIER) @local))]
(ForPrefix (ForArgumentsList . (ForItem (_) @items)) (PtrListPayload . (IDENTIFIER) @local))

; A chain is a flat run of suffixes. Each stands for the value of the chain up to it.
(SuffixExpr (_) @value .) @same
(SuffixExpr . variable_type_function: (IDENTIFIER) @name . (FnCallArguments) @arguments @call)
(SuffixExpr (_) @receiver . (FieldOrFnCall function_call: (_) @name (FnCallArguments) @arguments) @call)
(SuffixExpr (_) @receiver . (FieldOrFnCall field_access: (_) @name) @member)
(SuffixExpr (_) @value . (SuffixOp) @same)
(SuffixExpr (_) @value . (SuffixOp . (_) . "]") @element)
(SuffixExpr . (BUILTINIDENTIFIER) @builtin . (FnCallArguments) @self.type (#eq? @builtin "@This"))
((ErrorUnionExpr) @receiver . (InitList) @new)
(FnCallArguments (ErrorUnionExpr (SuffixExpr . (IDENTIFIER) @reference .)))
[(UnaryExpr left: (_) @value) (GroupedExpr (_) @value .) (ErrorUnionExpr (_) @value .)] @same
(BinaryExpr . (_) @value) @same
