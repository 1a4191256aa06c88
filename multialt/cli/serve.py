"""`multialt serve`."""

import contextlib
import os
from pathlib import Path

import click

from multialt.cli.options import INPUT, map_option
from multialt.errors import ConfigError, import_extra


@click.command()
@click.argument("model_file", metavar="MODEL", type=INPUT)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 takes a free one.  [8000]"
)
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Any but loopback needs a token.  [127.0.0.1]"
)
@click.option(
    "--token-file", type=INPUT, help="Holds the token that clients must show. Or set MULTIALT_TOKEN."
)
@map_option
def serve(model_file: Path, port: int, host: str, token_file: Path | None, map_file: Path | None) -> None:
    """Serve a saved model as a page and a JSON API."""
    for module in ("starlette", "uvicorn"):
        import_extra(module, "serve")
    from multialt.cli import console
    from multialt.web import server
    from multialt.web.access import Access, is_loopback

    access = Access(host, _token(token_file))
    with server.listen(host, port) as listener, contextlib.suppress(KeyboardInterrupt):
        from multialt.config.map_file import load_map
        from multialt.model import history
        from multialt.store.model_file import open_model
        from multialt.web.app import create_app

        model = open_model(model_file).model
        others = [model.origin.target, model.origin.id]
        site_map = None if map_file is None else load_map(map_file, model.schema, model.classes, others)
        app = create_app(model, model_file.stem, access, site_map)
        console.warn_of_broken_plugins()
        for warning in [*model.warnings, *history.broken(model)]:
            console.warn(warning)
        if not is_loopback(host):
            console.warn(
                "This is plain HTTP: the network can read patients and the token. Put HTTPS in front."
            )
        console.say(f"Serving {model_file.name} at {server.url_of(listener)}")
        console.notify(f"{'Clients need the token. ' if access.token else ''}Press Ctrl+C to stop.")
        server.run(app, listener)


def _token(file: Path | None) -> str | None:
    if file is None:
        return os.environ.get("MULTIALT_TOKEN")
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise ConfigError(f"Cannot read {file}: {error.strerror}. Check --token-file.") from error
