"""Plan a study: which few measurements are enough, and how many patients are needed."""
