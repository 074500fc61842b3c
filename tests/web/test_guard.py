import os
import re
import subprocess
import sys

import httpx
import pytest

from tests.web.routes import route_table

NAVIGATION = {"Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}
CASES = [
    ("GET", "/api/state", {}, 200),
    ("GET", "/api/state", {"Host": "LOCALHOST"}, 200),
    ("GET", "/api/state", {"Host": "127.0.0.1:9"}, 200),
    ("GET", "/api/state", {"Host": "[::1]:9"}, 200),
    ("GET", "/api/state", {"Host": "192.0.2.7:8080"}, 200),
    ("GET", "/api/state", {"Host": "site.example"}, 403),
    ("GET", "/api/state", {"Host": "localhost.site.example"}, 403),
    ("GET", "/api/state", {"Host": "127.0.0.1.site.example:8080"}, 403),
    ("GET", "/api/state", {"Host": "site.example@localhost"}, 403),
    ("GET", "/api/state", {"Host": "1.2.3"}, 403),
    ("GET", "/api/state", {"Host": ""}, 403),
    ("GET", "/healthz", {"Host": "site.example"}, 403),
    ("GET", "/debug", {"Host": "site.example"} | NAVIGATION, 403),
    ("POST", "/api/stop", {"Sec-Fetch-Site": "same-origin"}, 202),
    ("POST", "/api/stop", {"Sec-Fetch-Site": "same-site"}, 403),
    ("POST", "/api/stop", {"Sec-Fetch-Site": "cross-site"}, 403),
    ("POST", "/api/stop", {"Sec-Fetch-Site": "cross-site"} | NAVIGATION, 403),
    ("POST", "/api/stop", {"Host": "localhost:1", "Origin": "http://localhost:1"}, 202),
    ("POST", "/api/stop", {"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
    ("POST", "/api/stop", {"Origin": "https://site.example"}, 403),
    ("POST", "/api/stop", {"Origin": "null"}, 403),
    (
        "OPTIONS",
        "/api/stop",
        {"Origin": "https://site.example", "Access-Control-Request-Method": "POST"},
        403,
    ),
    ("GET", "/api/state", {"Sec-Fetch-Site": "none"} | NAVIGATION, 200),
    ("GET", "/api/state", {"Sec-Fetch-Site": "cross-site"} | NAVIGATION, 403),
    ("GET", "/debug", {"Sec-Fetch-Site": "cross-site"} | NAVIGATION, 200),
    ("GET", "/debug", {"Sec-Fetch-Site": "cross-site"} | NAVIGATION | {"Sec-Fetch-Dest": "iframe"}, 403),
    ("GET", "/debug", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "cors"}, 403),
    ("GET", "/static/viewer.js", {"Sec-Fetch-Site": "cross-site"}, 403),
]


@pytest.fixture
def skill(make_skill):
    return make_skill("```bash\nenv\n```", name="private-name")


@pytest.fixture
def anonymous():
    with httpx.Client(trust_env=False, verify=False) as client:
        yield client


def test_hosts_and_other_pages(serve, skill, anonymous):
    server = serve(skill)
    for method, path, headers, status in CASES:
        for token in ({}, {"Authorization": f"Bearer {server.token}"}):
            reply = anonymous.request(method, server.url + path, headers=headers | token)
            assert reply.status_code == status, (method, path, headers)
            assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]
            assert not [name for name in reply.headers if name.startswith(("access-control", "set-cookie"))]
    assert server.token in anonymous.get(f"{server.url}/debug").text


def test_off_loopback_no_route_escapes_the_token(serve, skill, anonymous):
    server = serve(skill, "--host", "0.0.0.0", env={"SOLO_TOKEN": "pinned-for-the-test"})
    url = f"http://127.0.0.1:{server.port}"
    routes = route_table()
    assert len(routes) > 20
    reached = set()
    for path, methods in [
        *routes,
        ("/unknown", ["GET"]),
        ("/debug", ["POST"]),
        ("/static/../api/state", ["GET"]),
    ]:
        for method in methods:
            for headers in ({}, {"Authorization": "Bearer wrong"}, {"X-Forwarded-For": "127.0.0.1"}):
                reply = anonymous.request(method, url + re.sub(r"\{.*?\}", "1", path), headers=headers)
                assert server.token not in reply.text
                assert "private-name" not in reply.text
                if reply.status_code != 401:
                    reached.add((method, path))
    assert reached == {("GET", "/"), ("GET", "/debug"), ("GET", "/healthz")}
    assert anonymous.get(f"{url}/static/viewer.js").status_code == 200
    assert anonymous.get(f"{url}/static/%2e%2e/errors.py").status_code == 404
    assert anonymous.get(
        f"{url}/api/state", headers={"Authorization": "bearer pinned-for-the-test"}
    ).is_success


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_needs_the_token(serve, skill):
    server = serve(skill)
    program = f"""
import encodings.idna, http.client, os
os.setuid(54321)
token = {{"Authorization": "Bearer {server.token}"}}
for path, headers in [("/api/state", {{}}), ("/debug", {{}}), ("/api/state", token)]:
    connection = http.client.HTTPConnection("127.0.0.1", {server.port})
    connection.request("GET", path, headers=headers)
    reply = connection.getresponse()
    body = reply.read()
    print(reply.status, b"private-name" in body or b"{server.token}" in body)
"""
    replies = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert replies.stdout.splitlines() == ["401 False", "200 False", "200 True"]


def test_the_token_is_printed_once_and_kept_nowhere(serve, skill, solo_home):
    token = "pinned-for-the-test"
    server = serve(skill, env={"SOLO_TOKEN": token})
    server.run("/api/steps/1/replay")
    environment = server.client.get("/api/steps/1/output").text
    assert "PATH=" in environment
    assert "SOLO_TOKEN" not in environment
    server.interrupt()
    assert server.output().count(token) == 1
    assert not [
        path for path in solo_home.rglob("*") if path.is_file() and token.encode() in path.read_bytes()
    ]
