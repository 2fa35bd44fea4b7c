"""The HUD, road markings and charts of the modes on a circuit."""
