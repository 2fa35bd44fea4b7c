"""The test suite. Garbage is collected less often than by default, which makes it faster."""

import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000

gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
