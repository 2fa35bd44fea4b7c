"""Makes untrusted text safe to display."""


def replace_unprintable(text: str) -> str:
    """Return `text` with a space in place of each unprintable character, such as a terminal control code."""
    return "".join(character if character.isprintable() else " " for character in text)


def replace_surrogates(name: str) -> str:
    """Return the file name `name` with a question mark for each byte that was not valid UTF-8."""
    return name.encode(errors="replace").decode()
