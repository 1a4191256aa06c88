"""What the suites share: made-up cohorts, and one line for each check that fails."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from multialt.arrays import Floats, Labels

Subject = TypeVar("Subject")

LABELS = np.array(["sick", "healthy", "other"], dtype=object)  # not in sorted order, on purpose
LEAST_ACCURACY = 0.8


class _FaultError(Exception):
    pass


def require(holds: object, fault: str) -> None:
    """Fail the running check, unless `holds`."""
    if not holds:
        raise _FaultError(fault)


def failures(checks: Mapping[str, Callable[[Subject], None]], subject: Subject) -> list[str]:
    """Run every check, and word those that fail."""
    lines = []
    for name, check in checks.items():
        try:
            check(subject)
        except _FaultError as fault:
            lines.append(f"- {name}: {fault}")
        except Exception as error:
            lines.append(f"- {name}: raised {type(error).__name__}: {error}")
    return lines


def report(checked: object, lines: list[str]) -> None:
    """Raise one `AssertionError` for all the failures, if there are any."""
    if lines:
        raise AssertionError("\n".join([f"{type(checked).__name__} does not conform:", *lines]))


def easy_cohort(rows: int = 90, classes: int = 2, seed: int = 0) -> tuple[Floats, Labels]:
    """A cohort in which each class has three high columns of its own."""
    rng = np.random.default_rng(seed)
    codes = rng.permutation(rows) % classes
    high = np.arange(3 * classes) % classes == codes[:, None]
    return 0.4 * rng.normal(size=high.shape) + 2 * high - 1, LABELS[codes]


def same(first: Floats, second: Floats) -> bool:
    return bool(np.allclose(first, second, rtol=1e-5, atol=1e-6))
