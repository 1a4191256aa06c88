"""Solvers and measures that several layers share. They know nothing of cohorts."""
