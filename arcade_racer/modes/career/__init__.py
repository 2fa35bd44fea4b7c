"""The career and the daily challenge."""
