"""The command line: parse, call, show. Commands import the library only once they run."""

import atexit
import contextlib
import errno
import gc
import io
import os
import signal
import sys
import threading
from functools import partial
from typing import Any

import click

from multialt.cli.adapt import adapt
from multialt.cli.demo import demo
from multialt.cli.diagnose import diagnose
from multialt.cli.evaluate import evaluate
from multialt.cli.fit import fit
from multialt.cli.init import init
from multialt.cli.plan import plan
from multialt.cli.plugins import plugins
from multialt.cli.schema import schema
from multialt.cli.serve import serve
from multialt.cli.validate import validate
from multialt.errors import MultialtError


class _Terminated(KeyboardInterrupt):
    """SIGTERM unwinds as Ctrl-C does, so that drafts are removed."""


def _terminate(*_: object) -> None:
    raise _Terminated


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # files have their own messages, so this is standard output
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            click.echo(f"Error: Cannot write the output: {error.strerror}.", err=True)
            os._exit(2)  # a normal exit would try to write it again

    def invoke(self, ctx: click.Context) -> Any:
        # The collector would otherwise walk the libraries over and over as they load, and again at the end.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        if isinstance(sys.stdout, io.TextIOWrapper):  # output that goes to a file is UTF-8 in any locale
            sys.stdout.reconfigure(
                encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace"
            )
        if threading.current_thread() is threading.main_thread():
            ctx.call_on_close(
                partial(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, _terminate))
            )
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except MultialtError as error:
            from multialt.cli.console import complain

            complain(str(error))
            ctx.exit(2)
        except KeyboardInterrupt as stop:
            click.echo("\nInterrupted.", err=True)
            with contextlib.suppress(OSError):
                sys.stdout.flush()
            # Drafts are removed by now, and a normal exit would wait for the workers.
            os._exit(128 + (signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT))


@click.group(
    cls=_Commands,
    commands=[demo, evaluate, validate, adapt, plan, init, fit, diagnose, serve, plugins, schema],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="multialt")
def main() -> None:
    """Diagnose by a majority of alternatives: healthy, sick or needs-exam, within an error budget.

    Start with 'multialt demo'.
    """
