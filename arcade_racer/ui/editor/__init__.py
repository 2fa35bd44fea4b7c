"""The track editor. `base.py` holds its components, `commands.py` lists its commands, and `screen.py` routes input."""

from arcade_racer.ui.editor.document import Document, open_for_editing
from arcade_racer.ui.editor.screen import EditorScreen

__all__ = ["Document", "EditorScreen", "open_for_editing"]
