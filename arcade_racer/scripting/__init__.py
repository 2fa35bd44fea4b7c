"""Users' code and mod files: loading drivers, the public `View`, and validating driver output."""
