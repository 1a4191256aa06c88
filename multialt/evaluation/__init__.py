"""Resampling and measures, ending in a summary."""
