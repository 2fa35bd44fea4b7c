"""The drift mode, the drift school and the corner lab."""
