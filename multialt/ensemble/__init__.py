"""The decision block: held-out scores, evidence and diagnoses."""
