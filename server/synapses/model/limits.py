"""Limits on input, set above what real projects bring. docs/limits.md explains each."""

MAX_FILE_BYTES = 4_000_000
MAX_FILES = 200_000
MAX_DEFINITIONS_PER_FILE = 100_000
MAX_NESTING = 1_000
MAX_REQUEST_BYTES = 32_000_000
MINIFIED_LINE_LENGTH = 500
PARSE_SECONDS = 10
