"""Word wrapping."""

from arcade_racer.gfx.canvas import UiCanvas

MAX_WORD_LENGTH = 90


def wrap_text(canvas: UiCanvas, text: str, size: int, max_width: float) -> list[str]:
    """Split `text` into lines that fit `max_width` at the font size `size`. A wider word gets a line to itself."""
    lines = [""]
    for word in text.split():
        if lines[-1] and canvas.measure_text(f"{lines[-1]} {word}", size) > max_width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word[:MAX_WORD_LENGTH]}".strip()
    return lines
