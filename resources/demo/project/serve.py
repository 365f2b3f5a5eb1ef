"""Serves the report as a web page, on the port in AGENTCAL_PORT."""

import os
from html import escape
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from alerts import alerts
from readings import read_stations
from report import table

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Weather station</title><link rel="icon" href="logo.png">
<style>
  body { font: 16px system-ui, sans-serif; color: #1f2937; max-width: 52rem; margin: 3rem auto; }
  h1 { display: flex; align-items: center; gap: 1rem; }
  table { width: 100%%; border-collapse: collapse; }
  td, th { padding: .7rem; text-align: left; border-bottom: 1px solid #e5e7eb; }
  th { color: #6b7280; }
  p { padding: .6rem .7rem; border-radius: .4rem; background: #fef3c7; color: #92400e; }
</style>
<h1><img src="logo.png" width="56" alt="">Weather station</h1>
<table>%s</table>%s
</html>"""


def page(readings):
    rows = "".join(
        "<tr>" + "".join(f"<{'td' if number else 'th'}>{escape(cell)}" for cell in row)
        for number, row in enumerate(table(readings))
    )
    return PAGE % (rows, "".join(f"<p>{escape(warning)}</p>" for warning in alerts(readings)))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_logo = self.path == "/logo.png"
        body = Path("logo.png").read_bytes() if is_logo else page(read_stations()).encode()
        self.send_response(200)
        self.send_header("Content-Type", "image/png" if is_logo else "text/html")
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


if __name__ == "__main__":
    port = int(os.environ.get("AGENTCAL_PORT", "8000"))
    with Server(("127.0.0.1", port), Handler) as server:
        print(f"Serving the report on http://127.0.0.1:{port}/", flush=True)
        server.serve_forever()
