"""The language server. Each feature is one small module that converts, asks the workspace and converts back."""
