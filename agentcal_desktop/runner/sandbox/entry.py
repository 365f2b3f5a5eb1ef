"""Runs inside a private network. It listens on the given ports, and hands those sockets to the gateway outside.

    entry.py GATEWAY_SOCKET OUTER_NETWORK PORT...

Each confined command waits for this, so it imports as little as it can: `socket` alone would double its time.
"""

import _socket
import os
import sys


def main(gateway: str, outer_network: str, *ports: str) -> int:
    if str(os.stat("/proc/self/ns/net").st_ino) == outer_network:  # noqa: PTH116
        return 1  # the person let this command leave the sandbox
    listeners = []
    for port in ports:
        for family, address in ((_socket.AF_INET, "127.0.0.1"), (_socket.AF_INET6, "::1")):
            try:
                listener = _socket.socket(family)
                listener.bind((address, int(port)))
                listener.listen(128)
                listeners.append(listener)
            except OSError:  # no IPv6, or a port below 1024
                continue
    # The gateway keeps the sockets for as long as the command, which is this program's parent, lives.
    descriptors = [os.pidfd_open(os.getppid()), *(listener.fileno() for listener in listeners)]
    packed = b"".join(number.to_bytes(4, sys.byteorder) for number in descriptors)
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(gateway)
    connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)])
    return 0 if connection.recv(1) else 1


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
