"""The fixture for the track editor's tests."""

import pytest

from tests.support.editor_input import EditorHarness


@pytest.fixture
def editor(app):
    """Return a harness for an editor with an empty document."""
    return EditorHarness(app)
