"""HTTP clients of .NET."""
