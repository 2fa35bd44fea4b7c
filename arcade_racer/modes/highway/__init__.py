"""Highway mode: road combat, in stages or endless waves."""
