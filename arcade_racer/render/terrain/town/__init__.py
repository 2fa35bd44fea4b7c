"""The terrain of a town: its streets, and the blocks between them.

Streets, kerbs and block borders are split into short pieces. Each block is lined with lots that face the street, and a
grid of yards fills the rest. Each of these is sketched independently, from the nearby geometry and its own seed.

`scenery_index` holds the scenery from the town file: `mapped_buildings` draws its buildings, and `areas` and `railways`
the rest. Near such scenery a lot has only its wall (`frontages`), and a yard only its plants.

Drawing functions that return `Steps` are generators, which yield wherever the work can pause until the next frame.
"""
