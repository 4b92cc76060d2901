"""What Java and C# share: classes that name their bases, declared types, and overloads."""
