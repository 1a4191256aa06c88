"""The one intake: a raw table becomes a cohort to learn from, or patients to diagnose."""
