"""The computer drivers. Each maps a read-only observation to `Controls` and a `Reason`; none can access the physics.

The observation is a `HighwayObservation` on the highway, a `CircuitObservation` on a circuit, and a `TownObservation`
in a town. Throughout the package, `me` is the state of the driver's car, `s` is the arc length along the road, and `u`
is the lateral offset, positive to the left. Units are metres, seconds and radians.
"""
