"""Keeps Python's garbage collector out of the way of large jobs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Flows hold no cycles, yet the collector would walk millions of them again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            if not gc.get_freeze_count():
                # All that was made meanwhile counts as old, or the next collection would walk it at once.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
