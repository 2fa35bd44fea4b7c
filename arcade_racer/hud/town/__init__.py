"""HUD panels of the taxi and getaway modes."""
