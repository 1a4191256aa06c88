"""From a file to a typed table to numbers."""
