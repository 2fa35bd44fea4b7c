"""Tests how key presses become controls in the simulation: taps, steering ramps and the steering assist."""

import pygame
import pytest

from tests.support.keyboard import KeyboardDriver
from tests.support.scenario import CARS, PLAYER_GUN


def add_keyboard_player(scenario, *, assist, speed=44):
    """Add a player's car with the throttle key held, and return its driver and car id."""
    keyboard = KeyboardDriver(steering_assist=assist)
    keyboard.set_key(pygame.KSCAN_UP)
    return keyboard, scenario.add_car("player", keyboard, speed=speed, spec=CARS["sports"], gun=PLAYER_GUN)


def test_tap_between_ticks_fires_once(straight_scenario):
    keyboard, _ = add_keyboard_player(straight_scenario, assist=False)
    keyboard.set_key(pygame.KSCAN_X)
    keyboard.set_key(pygame.KSCAN_X, down=False)
    straight_scenario.run_for(1)
    assert len(straight_scenario.get_events("shot")) == 1


def test_steering_ramps_up_to_grip_limit_and_back_to_zero(straight_scenario):
    keyboard, car_id = add_keyboard_player(straight_scenario, assist=False)
    keyboard.set_key(pygame.KSCAN_LEFT)
    steer_values = straight_scenario.sample_per_tick(0.2, lambda: straight_scenario[car_id].controls.steer)
    assert steer_values == sorted(steer_values)
    assert 0 < steer_values[0] < steer_values[-1] / 4
    assert steer_values[-1] == pytest.approx(27.5 / 44 / 2.4, abs=0.01)  # lateral limit / speed / steer rate
    keyboard.set_key(pygame.KSCAN_LEFT, down=False)
    steer_values = straight_scenario.sample_per_tick(0.1, lambda: straight_scenario[car_id].controls.steer)
    assert steer_values[0] > steer_values[-1] == 0


def test_assisted_short_press_changes_lane_and_straightens(scenario):
    keyboard, car_id = add_keyboard_player(scenario, assist=True)
    scenario.run_for(0.5)
    keyboard.set_key(pygame.KSCAN_D)
    scenario.run_for(0.45)
    keyboard.set_key(pygame.KSCAN_D, down=False)
    scenario.run_for(1.2)
    assert -6.5 < scenario[car_id].u < -2.5
    assert abs(scenario[car_id].lateral_speed) < 1


def test_focus_loss_releases_all_keys(straight_scenario):
    keyboard, car_id = add_keyboard_player(straight_scenario, assist=True)
    straight_scenario.step()
    keyboard.devices.handle_event(pygame.Event(pygame.WINDOWFOCUSLOST))
    straight_scenario.step()
    assert straight_scenario[car_id].controls.throttle == 0
