"""Seed validation, and the index of an environment among the copies that `gymnasium.make_vec` creates.

`make_vec` passes identical keywords to every copy and has no hook for its sync and async modes, so the index is read
from the call stack.
"""

import reprlib
import sys
import traceback
from numbers import Integral
from typing import Any

import gymnasium
from gymnasium.vector import SyncVectorEnv

from arcade_racer.core.errors import BadInputError


def parse_seed(seed: object) -> int | None:
    """Return `seed` as a non-negative int or None, or raise BadInputError."""
    if seed is None:
        return None
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise BadInputError(f"seed: must be a non-negative integer or None, not {reprlib.repr(seed)}")
    return int(seed)


def is_called_by_make_vec() -> bool:
    """Return whether a closure of `gymnasium.make_vec` is on the call stack, as it is in an async worker too."""
    frames = traceback.walk_stack(sys._getframe())
    return any(frame.f_code.co_qualname.startswith("make_vec.<locals>.") for frame, _ in frames)


def find_vector_index(env: gymnasium.Env[Any, Any]) -> int:
    """Return the index of `env` in the vector environment that is calling it, or 0 if none is."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code is gymnasium.vector.async_vector_env._async_worker.__code__:
            return int(frame.f_locals["index"])
        caller = frame.f_locals.get("self")
        if isinstance(caller, SyncVectorEnv):
            return [sub_env.unwrapped for sub_env in caller.envs].index(env)
    return 0
