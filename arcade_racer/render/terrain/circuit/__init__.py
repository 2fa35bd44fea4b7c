"""Draws the terrain of a circuit.

`land` combines three kinds of strip, each drawn over the previous one:

- `plots` of the theme's scenery, on a grid that covers the world and keeps clear of the other two;
- each `segment` of the track, from verge to verge;
- `lots` that face the track wherever there is free space: pits, grandstands, camps and houses.
"""
