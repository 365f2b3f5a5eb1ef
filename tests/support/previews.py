"""An app to try, and pictures to leave as evidence."""

import asyncio
import shlex
import struct
import urllib.request
import zlib

import psutil

from tests.support.waiting import until

# Serves its folder. Takes the address to listen on and the port, and shuts down properly on SIGTERM.
_SERVER = """
import http.server, signal, socket, sys
class Server(http.server.ThreadingHTTPServer):
    address_family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
def leave(*_):
    print("shutting down")
    sys.exit()
signal.signal(signal.SIGTERM, leave)
server = Server((sys.argv[1], int(sys.argv[2])), http.server.SimpleHTTPRequestHandler)
print("\\x1b[32mready\\x1b[0m")
server.serve_forever()
"""


def server(address="127.0.0.1", port="$AGENTCAL_PORT"):
    return f"python3 -S -c {shlex.quote(_SERVER)} {address} {port}"


async def serving(engine, key):
    def arrived():
        preview = engine.previews.get(key)
        assert not preview or preview.state.is_live, (preview, printed(engine, key))
        return preview and preview.address and preview

    return await until(arrived)


async def ended(engine, key):
    await until(lambda: (preview := engine.previews.get(key)) and not preview.state.is_live)
    return engine.previews.get(key)


def printed(engine, key):
    return engine.previews.output(key).lines


async def fetched(address, path=""):
    def fetch():
        with urllib.request.urlopen(address + path, timeout=20) as reply:
            return reply.read().decode()

    return await asyncio.to_thread(fetch)


def processes_in(folder):
    found = psutil.process_iter(["cwd", "status"])
    return [
        one
        for one in found
        if (one.info["cwd"] or "").startswith(str(folder)) and one.info["status"] != "zombie"
    ]


def png(width=40, height=30, claims=None):
    """A red picture. With `claims`, its header gives that size instead."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", *(claims or (width, height)), 8, 2, 0, 0, 0)
    rows = zlib.compress((b"\0" + b"\xff\0\0" * width) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
