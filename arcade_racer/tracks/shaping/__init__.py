"""Builds a raceable circuit from a line that may be coarse, noisy, too small or too tight.

A loop is an array with a row for each point: x, y and half the road's width. An arm is a section of the loop that
passes near another. The loop is relaxed until no bend is too tight for the road's width and no two arms overlap. Edges
and walls are then plain offsets from it that never self-intersect, so no later stage needs a polygon.
"""
