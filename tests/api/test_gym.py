"""The Gymnasium environments: rewards, episode endings, seeding, rendering and wrappers."""

import math
import warnings
from contextlib import closing

import gymnasium
import numpy as np
import pygame
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env

from arcade_racer import BadInputError, Run, simulate
from arcade_racer.gfx import canvas
from arcade_racer.gym import controls, state
from arcade_racer.testing import assert_screenshot
from tests.support.manual import ROOT, run_python, run_verify_command
from tests.support.racing import mark_soak_after

SMALL_OPTIONS_BY_ENV = {
    "TimeTrial": {"track": "orchard-maze"},
    "Highway": {},
    "Race": {"track": "orchard-maze", "cars": 3},
    "Drift": {"track": "orchard-maze"},
    "City": {"cars": 10},
}


def make_env(name="TimeTrial", **options):
    """Create the environment `name` with options that keep it quick, overridden by `options`."""
    return gymnasium.make(f"arcade_racer.gym:ArcadeRacer/{name}-v0", **SMALL_OPTIONS_BY_ENV[name] | options)


def follow_line(observation):
    """Return an action that steers towards the line 10 m ahead, and holds 21 m/s."""
    steer = np.clip(observation[13] * 6, -1, 1)
    pedal = np.clip((0.35 - observation[0]) * 20, -1, 1)
    return np.array([steer, pedal, 0, 0], np.float32)


def run_episode(env, seed, policy=follow_line):
    """Run `policy` until the episode terminates or is truncated, and return the result of each step."""
    observation, _ = env.reset(seed=seed)
    steps = []
    while not (steps and any(steps[-1][2:4])):
        steps.append(env.step(policy(observation)))
        observation = steps[-1][0]
    return steps


@pytest.mark.parametrize("obs", ["state", "pixels"])
@pytest.mark.parametrize("name", SMALL_OPTIONS_BY_ENV)
def test_environment_passes_check_env_without_warnings(name, obs, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make_env(name, obs=obs).unwrapped, skip_render_check=(name, obs) != ("Race", "state"))


def test_lap_terminates_rewards_distance_and_matches_simulate(capsys):
    steps = run_episode(make_env(laps=1, record="{seed}.replay"), 5)
    _, _, terminated, truncated, info = steps[-1]
    assert (terminated, truncated) == (True, False)
    assert sum(reward for _, reward, *_ in steps) == pytest.approx(info["metres"] / 10)
    assert "a random start" in run_verify_command(capsys, "5.replay")

    class Policy:
        tick_count = 0

        def drive(self, view):
            """Apply the policy every sixth tick, as the environment does."""
            if self.tick_count % 6 == 0:
                self.controls = controls(follow_line(state(view)))
            self.tick_count += 1
            return self.controls

    assert info["summary"] == simulate(
        "time-trial", driver=Policy, seed=5, laps=1, random_start=True, **SMALL_OPTIONS_BY_ENV["TimeTrial"]
    )


@pytest.mark.parametrize(("options", "expected_step_count"), [({}, 101), ({"seconds": 2}, 20)])
def test_stationary_car_earns_no_reward_and_is_truncated(options, expected_step_count):
    steps = run_episode(make_env(**options), 1, lambda _: np.zeros(4, np.float32))
    assert steps[-1][2:4] == (False, True) and len(steps) == pytest.approx(expected_step_count, abs=1)
    assert not any(reward for _, reward, *_ in steps)


def test_driving_back_and_forth_is_rewarded_only_once():
    step_indices = iter(range(10_000))
    steps = run_episode(
        make_env(), 1, lambda _: np.array([0, 1 if next(step_indices) % 40 < 6 else -1, 0, 0], np.float32)
    )
    assert sum(reward for _, reward, *_ in steps) < 1


def test_losing_last_life_terminates():
    steps = run_episode(
        make_env("Highway", difficulty="ace"), 1, lambda _: np.array([0, -1, 0, 0, 0, 0, 0], np.float32)
    )
    assert steps[-1][2:4] == (True, False) and steps[-1][4]["summary"]["outcome"] == "lost"


def test_seed_selects_track_and_start_position():
    env = make_env(track=["orchard-maze", "dust-bowl"])
    starts = [env.reset(seed=seed) for seed in (1, 2, 3, 4, 5, 6, 1)]
    assert {info["track"] for _, info in starts} == {"orchard-maze", "dust-bowl"}
    assert len({observation.tobytes() for observation, _ in starts}) > 3 and (starts[0][0] == starts[-1][0]).all()


def test_reset_without_step_keeps_previous_recording(capsys):
    env = make_env(seconds=2, record="run.replay")
    run_episode(env, 1)
    env.reset()
    env.close()
    assert "all 120 ticks" in run_verify_command(capsys, "run.replay")


@pytest.mark.parametrize("vectorization_mode", mark_soak_after(["sync", "async"], 2))
def test_vector_environment_resets_automatically(vectorization_mode):
    envs = gymnasium.make_vec(
        "arcade_racer.gym:ArcadeRacer/Race-v0", 2, vectorization_mode, seconds=0.5, **SMALL_OPTIONS_BY_ENV["Race"]
    )
    envs.reset(seed=1)
    truncated = [envs.step(envs.action_space.sample())[3].all() for _ in range(12)]
    envs.close()
    assert sum(truncated) == 2


def test_pixel_observation_and_render_show_cars_and_road():
    env = make_env("Race", obs="pixels", render_mode="rgb_array")
    observation, _ = env.reset(seed=1)
    assert (observation[76, 48] == 255).all() and (observation == (60, 130, 255)).all(axis=2).any()
    assert env.render().shape == (360, 640, 3) and env.render().std() > 20


@pytest.mark.parametrize(
    "options", [{"obs": "lidar"}, {"ticks": 0}, {"track": []}, {"lap": 1}, {"driver": "racer"}, {"track": "a\0"}]
)
def test_invalid_keyword_is_rejected(options):
    with pytest.raises(BadInputError):
        make_env(**options)


@pytest.fixture
def dummy_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


def restart_font_module():
    pygame.font.quit()
    pygame.font.init()


@pytest.mark.parametrize(
    "quit_pygame", [pygame.quit, pygame.font.quit, restart_font_module], ids=["all", "font", "restart"]
)
def test_images_are_unchanged_after_pygame_quits(quit_pygame):
    env = make_env(obs="pixels", render_mode="rgb_array")
    expected_observation, _ = env.reset(seed=1)
    expected_frame = env.render()
    run = Run("highway", cars=1)
    assert_screenshot(run, "expected.png", size=(320, 180), refresh=True)
    quit_pygame()
    canvas._render_text.cache_clear()
    assert_screenshot(run, "expected.png", pixels=0, levels=0)
    assert (env.reset(seed=1)[0] == expected_observation).all()
    assert (env.render() == expected_frame).all()


def test_human_monitor_reopens_after_pygame_quits(dummy_display):
    with make_env(render_mode="human", ticks=1) as env:
        env.reset(seed=1)
        pygame.quit()
        env.step(np.zeros(4, np.float32))
        assert pygame.display.get_init()
        pygame.quit()


def test_human_monitor_survives_closing_another(dummy_display):
    with make_env(render_mode="human", ticks=1) as env:
        env.reset(seed=1)
        with make_env(render_mode="human", ticks=1) as other_env:
            other_env.reset(seed=1)
        env.step(np.zeros(4, np.float32))
        assert pygame.display.get_init()


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.HumanRendering,
        wrappers.RenderCollection,
        lambda env: wrappers.AddRenderObservation(env, render_only=True),
        lambda env: wrappers.FrameStackObservation(wrappers.GrayscaleObservation(env), 2),
        lambda env: wrappers.NormalizeReward(wrappers.RecordEpisodeStatistics(wrappers.Autoreset(env))),
        lambda env: wrappers.TimeLimit(wrappers.ClipAction(wrappers.FlattenObservation(env)), 5),
    ],
    ids=["human", "collection", "render-observation", "frame-stack", "statistics", "flatten"],
)
def test_wrapped_environment_steps_again_after_closing(dummy_display, wrap):
    for seed in (1, 2):
        with wrap(make_env(obs="pixels", render_mode="rgb_array")) as env:
            env.reset(seed=seed)
            observation, *_ = env.step(np.ones(4, np.float32))
            assert observation in env.observation_space


def test_np_random_seed_reproduces_an_unseeded_reset():
    env = make_env()
    expected_observation, expected_info = env.reset()
    observation, info = env.reset(seed=env.np_random_seed)
    assert info == expected_info
    assert (observation == expected_observation).all()


@pytest.mark.parametrize("seed", [0, np.int64(7), 2**63 - 1, 2**63, 2**200])
def test_any_non_negative_seed_works_in_make_and_reset(seed):
    env = make_env(seed=seed)
    assert env.reset()[1] == env.reset(seed=seed)[1]
    assert env.np_random_seed == seed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": -1}, "seed: .* not -1"),
        ({"seed": math.nan}, "seed: .* not nan"),
        ({"options": math.inf}, "options: .* not inf"),
        ({"options": {"record": "a\0.replay"}}, "record: "),
    ],
)
def test_invalid_reset_argument_is_named(arguments, message):
    with pytest.raises(BadInputError, match=message):
        make_env().reset(**arguments)


@pytest.mark.parametrize("vectorization_mode", [None, "sync", "async"])
def test_make_vec_adds_each_index_to_the_seed(vectorization_mode):
    env_id = "arcade_racer.gym:ArcadeRacer/Highway-v0"
    with closing(gymnasium.make_vec(env_id, 2, vectorization_mode, seed=5, cars=1)) as envs:
        assert envs.reset()[1]["seed"].tolist() == [5, 6]
        assert envs.reset(seed=20)[1]["seed"].tolist() == [20, 21]


def test_separately_made_environments_keep_their_seeds_in_a_vector():
    with closing(gymnasium.vector.SyncVectorEnv([lambda: make_env(seed=6), lambda: make_env(seed=5)])) as envs:
        assert envs.reset()[1]["seed"].tolist() == [6, 5]


def test_step_and_render_before_reset_raise_reset_needed():
    env = make_env(render_mode="rgb_array").unwrapped
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(env.action_space.sample())
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.render()


@pytest.mark.soak
def test_learning_example_laps_three_unseen_tracks():
    assert run_python(ROOT / "examples" / "learn.py").stdout.count("a lap in") == 3
