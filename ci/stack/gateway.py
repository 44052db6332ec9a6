"""Writes nginx's configuration and certificates."""

import subprocess
from pathlib import Path

from .settings import Settings

TLS = """
    ssl_protocols TLSv1.2 TLSv1.3;
    ssl_certificate server.pem;
    ssl_certificate_key server.key;
    ssl_client_certificate ca.pem;
    ssl_verify_client on;
"""
CONF = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  log_format brief '$server_protocol $status $ssl_client_verify $upstream_addr $remote_addr $uri';
  access_log access.log brief;
  %(temp)s
  limit_req_zone $binary_remote_addr zone=clients:1m rate=%(rate)dr/s;
  limit_req_status 429;
  split_clients $request_id $mishap { %(mishaps)s * none; }
  upstream replicas { random; %(replicas)s keepalive 16; }
  server {
    listen 127.0.0.1:%(port)d %(listen)s;
    %(tls)s
    default_type application/json;
    error_page 429 @limited;
    location @limited {
      return 429 '{"errorCode": "RATE_LIMIT_EXCEEDED", "message": "Too many requests."}';
    }
    location /admin/ { return 404 '{"errorCode": "NOT_FOUND", "message": "No such path."}'; }
    location / {
      if ($mishap = 502) { return 502; }
      if ($mishap = 503) { return 503; }
      if ($mishap = 504) { return 504; }
      if ($mishap = 444) { return 444; }
      %(limit)s
      proxy_pass http://replicas;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
    }
  }
}
"""


def certify(folder: Path, name: str, *extensions: str) -> None:
    command = "openssl req -x509 -config /dev/null -days 2 -noenc -newkey ec"
    command += f" -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name}"
    command += f" -keyout {name}.key -out {name}.pem"
    command += "" if name == "ca" else " -CA ca.pem -CAkey ca.key"
    command += "".join(f" -addext {extension}" for extension in extensions)
    done = subprocess.run(
        command.split(), cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise SystemExit(f"openssl failed: {done.stderr}")


def configure(settings: Settings, port: int, replicas: list[int]) -> None:
    folder = settings.folder
    if not settings.plain:
        certify(
            folder, "ca", "basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"
        )
        certify(
            folder,
            "server",
            "extendedKeyUsage=serverAuth",
            "subjectAltName=IP:127.0.0.1",
        )
        certify(folder, "client", "extendedKeyUsage=clientAuth")
    # With 444, nginx closes the connection, or resets the stream under HTTP/2.
    statuses = (502, 503, 504, 444) if settings.flaky else ()
    temporary = ("client_body", "fastcgi", "proxy", "scgi", "uwsgi")
    values = {
        "port": port,
        "listen": "" if settings.plain else "ssl http2",
        "tls": "" if settings.plain else TLS,
        "temp": " ".join(f"{name}_temp_path temp;" for name in temporary),
        "rate": settings.rate or 1,
        "limit": "limit_req zone=clients burst=10 nodelay;" if settings.rate else "",
        "mishaps": " ".join(
            f"{settings.flaky / 4:.2f}% {status};" for status in statuses
        ),
        "replicas": " ".join(f"server 127.0.0.1:{each};" for each in replicas),
    }
    (folder / "nginx.conf").write_text(CONF % values)
