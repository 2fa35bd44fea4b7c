"""The modes that are played in a town: taxi and getaway."""
