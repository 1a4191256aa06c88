"""Tests of a cohort for leaks, copies and suspect cells."""
