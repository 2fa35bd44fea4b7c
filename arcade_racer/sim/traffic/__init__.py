"""The state that a town's drivers observe: lane occupancy, leading cars, and reservations at junctions."""
