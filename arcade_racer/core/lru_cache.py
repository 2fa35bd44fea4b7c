"""A least-recently-used cache that creates missing values on demand."""

from collections.abc import Callable, Hashable

import cachetools


class LruCache[Key: Hashable, Value](cachetools.LRUCache[Key, Value]):
    def get_or_create(self, key: Key, create_value: Callable[[Key], Value]) -> Value:
        """Return the value for `key`. On a miss, call `create_value(key)` and store the result if it fits.

        `create_value` is not stored: a bound method of the owner would form a reference cycle, and megabytes would
        wait for the garbage collector.
        """
        try:
            return self[key]
        except KeyError:
            pass
        value = create_value(key)
        if self.getsizeof(value) <= self.maxsize:
            self[key] = value
        return value

    def evict_where(self, is_stale: Callable[[Key], bool]) -> None:
        """Remove every entry whose key satisfies `is_stale`."""
        for key in list(filter(is_stale, self)):
            del self[key]
