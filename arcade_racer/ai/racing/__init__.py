"""The circuit drivers, and what they share: skill levels, the track model, racecraft and detours."""
