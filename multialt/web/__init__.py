"""The page and the JSON API of a served model."""
