"""`multialt init`."""

import sys
from typing import Any

import click

from multialt.cli.options import INPUT, configure, data_options


@click.command()
@click.argument("path", metavar="COHORT", type=INPUT)
@data_options
def init(**options: Any) -> None:
    """Print a commented YAML for a cohort, in which each column's role can be corrected."""
    from multialt.cli import console
    from multialt.config.template import template
    from multialt.errors import ConfigError
    from multialt.schema.labels import describe_classes, match_label

    config = configure(None, options)
    cohort = config.read_cohort()
    console.show_reading(cohort, config.data.subject)
    healthy = config.data.healthy_class
    if healthy is not None and match_label(healthy, cohort.classes) is None:
        raise ConfigError(
            f"No class is called '{healthy}'. Give --healthy one of {describe_classes(cohort.labels)}."
        )
    if healthy is None and not config.data.differential:
        console.notify("Set 'healthy' in the YAML, or 'differential: true' if every class is a disease.")
    sys.stdout.buffer.write(template(config, cohort).encode())  # YAML is UTF-8 whatever the terminal is
