"""The protocol of a fitted model, its judgements, and the table that tells them."""
