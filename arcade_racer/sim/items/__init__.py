"""Items: everything on the road that is not a car. Each kind is one class that implements its whole effect."""
