"""The one engine that reads every framework's rules. docs/adding-a-framework.md explains it."""
