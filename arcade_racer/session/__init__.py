"""Sets up and steps a run, and resimulates and verifies recordings."""
