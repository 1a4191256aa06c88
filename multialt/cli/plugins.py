"""`multialt plugins`."""

import click


@click.command()
def plugins() -> None:
    """List the alternatives, kernels, distances and rules, with their packages and options."""
    from multialt import registry
    from multialt.cli import console

    kinds = registry.installed().kinds
    for family in registry.FAMILIES:
        rows = [
            (kind.name, f"{kind.package} {kind.version}", ", ".join(kind.options.model_fields))
            for kind in kinds
            if kind.family == family
        ]
        console.show_table([family.capitalize(), "Package", "Options"], rows, text_columns=3)
    console.warn_of_broken_plugins()
