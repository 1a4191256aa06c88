"""Listen on an address, and run the application there."""

import errno
import signal
import socket
import warnings

import uvicorn
from starlette.types import ASGIApp

from multialt.errors import ConfigError

_GRACE_SECONDS = 3


def listen(host: str, port: int) -> socket.socket:
    """Open the server's socket, or say why that cannot be done. Port 0 takes a free one."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ConfigError(
                f"Port {port} is in use. Stop the program that has it, or choose another with --port."
            ) from error
        raise ConfigError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from error
    # A reply's head and body are sent apart, and the body would wait 40 ms for the head's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def quiet_server(app: ASGIApp) -> uvicorn.Server:
    """A server that logs no request, since a client may put anything in one."""
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="critical",
        access_log=False,
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until a signal stops it, and then unwind, so that uploads in hand are removed."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda *_: signal.raise_signal(signal.SIGINT))
    with warnings.catch_warnings(action="ignore"):  # a plugin's warning may quote a patient
        quiet_server(app).run([listener])
