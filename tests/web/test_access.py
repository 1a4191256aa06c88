"""No test here opens a socket: the application is only told that it listens elsewhere."""

import pytest

from multialt.errors import ConfigError
from multialt.web.access import Access

TOKEN = "a-token-of-enough-length"
ROUTES = [
    ("GET", "/model"),
    ("GET", "/health"),
    ("POST", "/diagnose"),
    ("POST", "/explain"),
    ("POST", "/diagnose/file"),
    ("POST", "/explain/file"),
]


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9000", "127.0.0.1:8000", "[::1]:8000"])
def test_loopback_names_are_served(client, host):
    assert client.get("/model", headers={"host": host, "origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.example", "127.0.0.1.example:8000", "[::1", ""])
@pytest.mark.parametrize("path", ["/", "/model"])
def test_another_host_is_refused(client, host, path):
    reply = client.get(path, headers={"host": host})
    assert reply.status_code == 403
    assert "Host" in reply.json()["error"]


@pytest.mark.parametrize("origin", ["http://other.example", "null", "http://127.0.0.1:8001", ""])
@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_another_origin_is_refused(client, origin, method, path):
    reply = client.request(method, path, headers={"origin": origin})
    assert reply.status_code == 403
    assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "clinic.example"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(ConfigError, match="MULTIALT_TOKEN"):
        Access(host)


@pytest.mark.parametrize("token", ["", "short", "long enough but with spaces", "ž" * 20])
def test_a_weak_or_unsendable_token_is_refused(token):
    with pytest.raises(ConfigError, match="at least 16"):
        Access(token=token)


def test_the_token_guards_all_but_the_pages_files(model, client_of, patient):
    client = client_of(model, Access("192.0.2.1", TOKEN))
    client.headers["host"] = "clinic.example"
    for shown in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Basic {TOKEN}", b"Bearer \xe9"):
        for method, path in ROUTES:
            reply = client.request(method, path, headers={"authorization": shown})
            assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert "ward" not in client.get("/").raise_for_status().text
    client.headers["authorization"] = f"Bearer {TOKEN}"
    reply = client.post("/diagnose", json=[patient], headers={"origin": "https://clinic.example"})
    assert reply.json()[0]["outcome"] == "sick"
    assert (
        client.post("/diagnose", json=[patient], headers={"origin": "https://other.example"}).status_code
        == 403
    )


@pytest.mark.parametrize("path", ["/", "/static/main.js", "/model", "/absent"])
def test_every_reply_is_uncached_and_confined(client, path):
    headers = client.get(path).headers
    assert headers["cache-control"] == "no-store"
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["content-security-policy"]
