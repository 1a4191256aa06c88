"""The server behind nginx, as docs/serving.md sets it up: HTTPS, under a path, all on the loopback."""

import json
import re
import socket
import ssl
import subprocess
import time
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.web.browsing import enter, press

TOKEN = "a-token-of-enough-length"
MANUAL = Path(__file__).parents[2] / "docs" / "serving.md"
CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert.pem; ssl_certificate_key key.pem;
        {location}
    }}
}}
"""
CERTIFICATE = (
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test "
    "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
)


@pytest.fixture
def proxied(serve, model, program, tmp_path):
    """The page's address at the proxy."""
    nginx = program("nginx", "/usr/sbin/nginx")
    subprocess.run([program("openssl"), *CERTIFICATE.split()], cwd=tmp_path, check=True, capture_output=True)
    (location,) = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    location, replaced = re.subn(r"http://127\.0\.0\.1:8000/", serve(model, TOKEN), location)
    assert replaced == 1
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(CONFIG.format(port=port, location=location))
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (tmp_path / "nginx.pid").exists():  # it is written once the port is open
                assert process.poll() is None
                time.sleep(0.01)
            yield f"https://127.0.0.1:{port}/heart/"
        finally:
            process.terminate()


def test_the_page_and_the_api_work_through_it(proxied, page, ward, patient, tmp_path):
    page.goto(proxied.removesuffix("/"))
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    enter(page, patient)
    expect(page.locator("#outcome")).to_have_text("Sick")

    ward.assign(note="x" * 5_000).to_csv(tmp_path / "may.csv", index=False)  # past nginx's usual 1 MB
    page.get_by_role("link", name="A file").click()
    page.get_by_label("File of patients").set_input_files(tmp_path / "may.csv")
    press(page, "Diagnose the file")
    expect(page.locator("#file-result h2")).to_have_text("may.csv: 240 rows", timeout=60_000)
    assert [url for url in page.urls[1:] if not url.startswith(proxied)] == []
    assert [error for error in page.errors if "401" not in error] == []

    trusting = ssl.create_default_context(cafile=tmp_path / "cert.pem")
    with httpx.Client(base_url=proxied, verify=trusting, trust_env=False, timeout=60) as client:
        assert client.get("model").status_code == 401
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        reply = client.post("diagnose/file", content=(tmp_path / "may.csv").read_bytes())
        assert sum(json.loads(reply.headers["multialt-summary"])["outcomes"].values()) == len(ward)
        assert client.get("model", headers={"Origin": "https://other.example"}).status_code == 403
