"""Kotlin, on the standard types and the conversions of Java."""
