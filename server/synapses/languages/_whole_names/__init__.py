"""Shared by the languages whose names can hold dots, primes and operator signs."""
