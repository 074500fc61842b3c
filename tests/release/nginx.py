"""A real nginx with WebDAV on loopback, as a registry."""

import getpass
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

TOKEN = "registry-test-token"
CONFIG = """
daemon off; pid nginx.pid; events {{}}
http {{
    log_format seen '$request_method $uri $http_authorization';
    access_log access.log seen;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port};
        root files;
        dav_methods PUT;
        create_full_put_path on;
        location /skills/ {{ if ($http_authorization != "Bearer {token}") {{ return 401; }} }}
        location /moved/ {{ return 307 /elsewhere/; }}
    }}
}}
"""


@contextmanager
def registry(folder):
    """Yields the server's URL. Uploads land in folder/files."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program or b"http_dav_module" not in subprocess.run([program, "-V"], capture_output=True).stderr:
        pytest.skip("nginx with WebDAV is not installed")
    (folder / "files").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        user = "user root;" * (getpass.getuser() == "root")
        (folder / "nginx.conf").write_text(user + CONFIG.format(port=port, token=TOKEN))
        # nginx takes over the sockets named in NGINX, so there is no free port to race for or start to await.
        process = subprocess.Popen(
            [program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"],
            env={"NGINX": f"{listener.fileno()};"},
            pass_fds=[listener.fileno()],
        )
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()
