"""State to model file and back."""
