"""Towns: a `layout` of nodes and roads is split into `streets` and baked into a `Town` of lanes and junctions."""
