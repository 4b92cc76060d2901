"""What C and C++ share: the preprocessor, declarators, expressions, and finding names through includes."""
