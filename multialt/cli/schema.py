"""`multialt schema`."""

import json

import click


@click.command()
def schema() -> None:
    """Print the YAML's JSON Schema, installed plugins included."""
    from multialt import registry
    from multialt.config.json_schema import json_schema

    click.echo(json.dumps(json_schema(registry.installed().kinds), indent=1))
