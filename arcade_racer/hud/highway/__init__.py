"""The parts of the highway's HUD that belong to a run of stages, and the summary of a run."""
