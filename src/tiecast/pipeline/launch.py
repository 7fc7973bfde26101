"""Run a script as `python SCRIPT ...` would, in a fork of the run's warm process if there is one.

Every job starts here, so this file imports next to nothing.
"""

import marshal
import os
import socket
import sys

ADDRESS = "TIECAST_FORK_SERVER"


def launch(arguments: list[str]) -> int:
    with socket.socket(socket.AF_UNIX) as server:
        if ADDRESS not in os.environ or server.connect_ex(os.environ[ADDRESS]):
            os.execv(sys.executable, [sys.executable, *arguments])
        socket.send_fds(server, [b"\0"], [sys.stdout.fileno(), sys.stderr.fileno()])
        server.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ), os.getpid())))  # noqa: PTH109
        # A job that was killed leaves no status.
        return (server.recv(1) or b"\1")[0]


if __name__ == "__main__":
    sys.exit(launch(sys.argv[1:]))
