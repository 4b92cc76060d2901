"""The hash function of the graph.

It is the very one that `hashlib` offers. Importing that also loads OpenSSL, at 3 ms and 3 MB in every process.
"""

from _blake2 import blake2b

__all__ = ["blake2b"]
