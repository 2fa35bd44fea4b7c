"""The headless simulation. Its only inputs are spawns, departures and controls."""
