"""The application's screens, one module for each screen or group of related screens."""
