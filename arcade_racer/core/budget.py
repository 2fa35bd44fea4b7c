"""Bounds the work that a shared file can cause by the file's size. See docs/performance.md.

A cost is an estimate in microseconds, computed from counts, so a file gets the same result on every machine.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from arcade_racer.core.errors import BadInputError

SMALL_FILE_BYTES = 30_000
SMALL_FILE_COST = 1_800_000


class BudgetError(BadInputError):
    """A file describes more than its size allows."""


@dataclass(slots=True)
class _Budget:
    file_size: int
    remaining_cost: float


_active_budget: ContextVar[_Budget | None] = ContextVar("active_budget", default=None)


def get_size_factor(file_size: int) -> float:
    """Return the multiplier of a file's limits: 1 up to `SMALL_FILE_BYTES`, and proportional to `file_size` above."""
    return max(file_size / SMALL_FILE_BYTES, 1.0)


def get_cost_limit(file_size: int) -> float:
    """Return the cost, in microseconds, that a file of `file_size` bytes may cause.

    The limit is quadratic in `file_size`, because the cost of real maps and runs is linear and so stays below it.
    """
    return SMALL_FILE_COST * get_size_factor(file_size) ** 2


@contextmanager
def limit_cost(file_size: int) -> Iterator[None]:
    """Make `charge_cost` enforce the limit for a file of `file_size` bytes inside the `with` block."""
    token = _active_budget.set(_Budget(file_size, get_cost_limit(file_size)))
    try:
        yield
    finally:
        _active_budget.reset(token)


def charge_cost(cost: float, cause: str) -> None:
    """Deduct `cost` microseconds from the active budget, and raise BudgetError with `cause` if it is exceeded.

    Call it before the work. Outside `limit_cost`, as for a generated town, there is no limit.
    """
    budget = _active_budget.get()
    if budget is None:
        return
    budget.remaining_cost -= cost
    if budget.remaining_cost < 0:
        raise BudgetError(f"is too complex for a file of {budget.file_size:,} bytes: {cause}")
