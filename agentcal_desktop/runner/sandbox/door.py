"""Stays inside a private network, and hands out new sockets of that network, with which to call into it.

    door.py UNIX_SOCKET

Each byte that arrives asks for one socket, and is its address family.
"""

import os
import socket
import sys


def main(path: str) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        while asked := connection.recv(1):
            try:
                with socket.socket(asked[0]) as made:
                    socket.send_fds(connection, [b"."], [made.fileno()])
            except OSError:  # no IPv6
                connection.sendall(b".")


if __name__ == "__main__":
    if not os.fork():  # so that the command which follows has no child that it did not start
        main(sys.argv[1])
    os._exit(0)
