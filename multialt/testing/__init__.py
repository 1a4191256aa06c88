"""Conformance suites for plugin authors: call the one for your kind of plugin from a test."""

from multialt.testing.alternatives import check_alternative
from multialt.testing.measures import check_distance, check_kernel
from multialt.testing.rules import check_rule

__all__ = ["check_alternative", "check_distance", "check_kernel", "check_rule"]
