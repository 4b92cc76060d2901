"""Keeps the processes of one project from doing the same work. A lease ends when its holder dies, or hangs."""

import os
from uuid import uuid4

import psutil

from synapses.brain.health import MAX_PATIENCE_SECONDS
from synapses.brain.store.cache import BrainCache
from synapses.store.database import transaction

BACKGROUND = b"background"
"""One process at a time does P2, so that five agents are no more load than one."""


class Leases:
    def __init__(self) -> None:
        self._holder = uuid4().hex

    def take(self, cache: BrainCache, key: bytes) -> bool:
        with transaction(cache.connection):
            held = cache.lease(key)
            if held and held[0] != self._holder and psutil.pid_exists(held[1]):
                return False
            cache.set_lease(key, self._holder, os.getpid(), MAX_PATIENCE_SECONDS + 30)
            return True

    def release(self, cache: BrainCache, key: bytes) -> None:
        cache.end_lease(key, self._holder)
