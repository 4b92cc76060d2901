"""What really runs: the tests that reach some code, and the code that nothing reaches."""
