"""Who may ask, and what a browser may do with the answer."""

import hmac
import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from multialt.errors import ConfigError
from multialt.web.limits import Refusal

TOKEN_CHARACTERS = 16
_MAKE_TOKEN = 'python -c "import secrets; print(secrets.token_urlsafe())"'

SAFE_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Tell whether a host is this machine alone. Names are not looked up: whoever owns one can move it."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    """The address that a server listens on, and the token that its clients must show, if any."""

    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.token is None:
            if not is_loopback(self.host):
                raise ConfigError(
                    f"Other machines could reach the model at '{self.host}', so it needs a token. Set "
                    f"MULTIALT_TOKEN or give --token-file. To make one: {_MAKE_TOKEN}"
                )
        elif len(self.token) < TOKEN_CHARACTERS or not all("!" <= each <= "~" for each in self.token):
            raise ConfigError(
                f"A token needs at least {TOKEN_CHARACTERS} ASCII characters and no spaces. "
                f"To make one: {_MAKE_TOKEN}"
            )

    def check_site(self, headers: Headers) -> None:
        """Refuse what a page of another site could make a browser send."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site that points its own name at this machine has no token, so a token allows any name.
        if self.token is None and not is_loopback(_name_in(host)):
            raise Refusal("Without a token, the Host must be localhost or a loopback address.", 403)
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Refusal("The Origin is another site. Only this server's own page may call it.", 403)

    def check_token(self, headers: Headers) -> None:
        scheme, _, shown = headers.get("authorization", "").partition(" ")
        if self.token is not None and not (
            scheme.lower() == "bearer" and hmac.compare_digest(shown.strip().encode(), self.token.encode())
        ):
            raise Refusal("The token is absent or wrong. Send it as 'Authorization: Bearer TOKEN'.", 401)


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
