"""Gives the parameters of closures their types, for Swift and Dart."""
