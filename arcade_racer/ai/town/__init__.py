"""The drivers of a town: commuters, police, and the autopilots of the player's car."""
