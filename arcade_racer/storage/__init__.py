"""The data directory: settings, records, saved tracks and the replay library."""
