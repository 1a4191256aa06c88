"""Run the suites, and print their tables as Markdown."""

import importlib
import platform
import warnings
from importlib.metadata import version
from pathlib import Path

import click
import joblib

SUITES = [
    "decisions",
    "trust",
    "sites",
    "speed",
    "scale",
    "published",
    "reading",
    "alternatives",
    "advice",
    "evaluation",
    "planning",
    "sequential",
    "serving",
]


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.argument("suites", nargs=-1, type=click.Choice(SUITES))
def main(data: Path, suites: tuple[str, ...]) -> None:
    """Run the named suites, or all. The data folder holds cohorts/, costs/, raetsch/ and sites/."""
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn", "pandas"))
    print(f"Python {platform.python_version()}, {packages}, {joblib.cpu_count()} cores")
    warnings.simplefilter("ignore")
    for suite in suites or SUITES:
        print(f"\n## {suite}", flush=True)
        importlib.import_module(f"benchmarks.{suite}").run(data.resolve())


if __name__ == "__main__":
    main()
