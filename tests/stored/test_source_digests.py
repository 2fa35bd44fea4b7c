"""Tests that the two digests of source files, which are found by path, cover every module that the code imports."""

from importlib.util import find_spec
from pathlib import Path

import grimp
import pytest

from arcade_racer.core import assets, files, gc, stored_keys
from arcade_racer.modes import registry
from arcade_racer.replay.container import SIMULATION_PACKAGES, list_simulation_sources
from arcade_racer.tracks.towns import loader
from arcade_racer.tracks.towns.bake_cache import list_baker_sources

# They affect neither a simulation's results nor a baked town.
UTILITY_MODULES = {"arcade_racer", assets.__name__, gc.__name__, files.__name__, stored_keys.__name__}


@pytest.fixture(scope="module")
def import_graph():
    return grimp.build_graph("arcade_racer", cache_dir=None)


@pytest.mark.parametrize(
    ("root_module", "list_sources"), [(registry, list_simulation_sources), (loader, list_baker_sources)]
)
def test_source_digest_covers_every_imported_module(import_graph, root_module, list_sources):
    modules = {root_module.__name__, *import_graph.find_upstream_modules(root_module.__name__)} - UTILITY_MODULES
    sources = set(list_sources())
    assert [module for module in sorted(modules) if Path(find_spec(module).origin) not in sources] == []


def test_every_simulation_package_exists(import_graph):
    assert {f"arcade_racer.{name}" for name in SIMULATION_PACKAGES} <= import_graph.modules
