"""Gymnasium environments: `gymnasium.make("arcade_racer.gym:ArcadeRacer/TimeTrial-v0")`. See docs/python.md."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    error.add_note('Install the extra: pip install ".[gym]" in the folder of Arcade Racer')
    raise

from arcade_racer.api.gym.env import MODE_BY_ENV_NAME, RacerEnv, controls
from arcade_racer.api.gym.observations import pixels, state

__all__ = ["controls", "pixels", "state"]

for _name, _mode in MODE_BY_ENV_NAME.items():
    gymnasium.register(f"ArcadeRacer/{_name}", f"{RacerEnv.__module__}:{RacerEnv.__name__}", kwargs={"mode": _mode})
