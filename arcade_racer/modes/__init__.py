"""Game modes: the rules for spawning, scoring and ending a run."""
