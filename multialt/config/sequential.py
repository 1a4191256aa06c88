"""The `sequential` section."""

from pathlib import Path

from multialt.config.checking import Section


class Sequential(Section):
    """Order exams one at a time."""

    costs: Path | None = None
    """The file of prices, relative to the YAML file."""
