"""Drawing primitives: canvas, sprites, colours and viewports. Independent of the game."""
