"""Keeps the garbage collector from scanning long-lived objects, and returns freed memory to the system."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

M_ARENA_MAX = -8  # a parameter of glibc's `mallopt`
# Generation 1 collections per full collection. The default is 10, but a full one takes up to half a frame.
FULL_COLLECTION_THRESHOLD = 60


@contextmanager
def pause_gc() -> Iterator[None]:
    """Disable the garbage collector inside the `with` block.

    Building a town or its terrain allocates many objects and no garbage, which the collector would scan repeatedly.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def freeze_gc() -> None:
    """Collect garbage now, then exclude all surviving objects from later collections.

    What is loaded by now lasts the run, and each scan of it would drop a frame or two.
    """
    gc.unfreeze()
    gc.collect()
    _trim_heap()
    gc.freeze()
    gc.set_threshold(*gc.get_threshold()[:2], FULL_COLLECTION_THRESHOLD)


def _trim_heap() -> None:
    """Make glibc return free heap memory to the system.

    It would keep what the previous run's terrain has freed, and the next run's allocations do not fit the gaps.
    """
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # other C libraries have no such calls
            libc = ctypes.CDLL(None)
            libc.mallopt(M_ARENA_MAX, 1)  # otherwise each thread that processes a recording keeps a separate heap
            libc.malloc_trim(0)
