"""Wald, Reed and the next exam."""
