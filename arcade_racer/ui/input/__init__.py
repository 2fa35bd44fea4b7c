"""Keyboard and gamepad input, and the driver that turns it into `Controls`."""
