"""The installation steps of run.py, with a real `.venv` and a stub for pip."""

import ast
import re
import subprocess
import sys
import tomllib
import venv

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run


@pytest.fixture
def installs(tmp_path, monkeypatch):
    root, installs = tmp_path / "Zoë Łódź 车", []
    (root / "arcade_racer").mkdir(parents=True)
    (root / "pyproject.toml").touch()
    (root / "constraints.txt").touch()
    python = root / run.PYTHON.relative_to(run.ROOT)
    for name, path in {"ROOT": root, "VENV": root / ".venv", "PYTHON": python}.items():
        monkeypatch.setattr(run, name, path)

    def call(command, **_):
        if "venv" in command:
            venv.main([*map(str, command[3:]), "--without-pip"])
            (get_site_packages() / "pip.py").touch()
        elif "install" in command:
            (get_site_packages() / "_arcade_racer.pth").write_text(str(root), encoding="utf-8")
            installs.append(command)
        return 0

    monkeypatch.setattr("subprocess.call", call)
    run.ensure_installed("")
    return installs


def get_site_packages():
    [directory] = {path.resolve() for path in run.VENV.rglob("site-packages")}
    return directory


def test_non_ascii_directory_is_installed_once(installs):
    run.ensure_installed("")
    assert len(installs) == 1


def test_install_uses_constraints_and_repeats_when_they_change(installs):
    (run.ROOT / "constraints.txt").write_text("numpy==2.6.1\n")
    run.ensure_installed("")
    assert len(installs) == 2
    assert "--constraint constraints.txt --build-constraint constraints.txt" in " ".join(installs[1])


def test_venv_of_unsupported_python_is_recreated(installs, monkeypatch):
    marker = run.VENV / "marker"
    marker.touch()
    monkeypatch.setattr(run, "MIN_PYTHON_VERSION", (sys.version_info.major, sys.version_info.minor + 1))
    run.ensure_installed("")
    assert len(installs) == 2
    assert not marker.exists()


def remove_venv_interpreter():
    if sys.platform == "win32":
        (run.VENV / "pyvenv.cfg").write_text("home = C:\\Gone\n")
    else:
        run.PYTHON.unlink()
        run.PYTHON.symlink_to(run.ROOT / "gone")


def rename_site_packages_for_older_python():
    directory = get_site_packages().parent
    directory.rename(directory.with_name("python3.0"))


@pytest.mark.parametrize("upgrade", [remove_venv_interpreter, rename_site_packages_for_older_python])
def test_python_upgrade_triggers_reinstall(installs, upgrade):
    upgrade()
    run.ensure_installed("")
    assert len(installs) == 2
    subprocess.run([run.PYTHON, "-I", "-c", "import arcade_racer"], check=True)


def test_older_python_is_told_the_required_version(monkeypatch):
    ast.parse((run.ROOT / "run.py").read_text(), feature_version=(3, 8))
    monkeypatch.setattr(sys, "version_info", (3, 14, 2))
    with pytest.raises(SystemExit, match=r"needs Python 3\.15 or later"):
        run.main([])


def test_check_that_hangs_fails_with_a_timeout(monkeypatch):
    monkeypatch.setattr(run, "PYTHON", sys.executable)
    monkeypatch.setattr(run, "CHECKS", {"sleeper": ("-c", "import time; time.sleep(60)")})
    monkeypatch.setattr(run, "CHECK_TIMEOUT_S", 0.2)
    assert run.run_check("sleeper") == (1, b"sleeper: timed out after 0.2 s\n")


def test_constraints_pin_every_requirement_without_an_address():
    lines = (run.ROOT / "constraints.txt").read_text().splitlines()[1:]
    pins = [re.fullmatch(r"([\w.-]+)==([\w.]+)", line).groups() for line in lines]
    versions = {canonicalize_name(name): version for name, version in pins}
    pyproject = tomllib.loads((run.ROOT / "pyproject.toml").read_text())
    groups = [pyproject["project"]["dependencies"], pyproject["build-system"]["requires"]]
    groups += pyproject["project"]["optional-dependencies"].values()
    for requirement in (Requirement(text) for group in groups for text in group):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier
