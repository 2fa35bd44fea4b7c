"""Points, polylines, reference lines and polygons, in metres."""
