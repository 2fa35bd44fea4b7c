"""Cars and walls as rigid bodies. Only this package moves a car, and only it imports pymunk."""
