"""What may be trusted of a patient, and which conclusions stand without the rest."""
