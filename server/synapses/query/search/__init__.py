"""From a name, a question or a whole bug report to the definitions that it is about."""
