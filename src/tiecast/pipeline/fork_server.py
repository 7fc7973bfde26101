"""Import the libraries once for all local jobs, and fork a process for each job that `launch` brings.

On a small network, importing costs a job more than its work does.
"""

import gc
import marshal
import os
import pkgutil
import runpy
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import NoReturn

from tiecast.config.run import PREDICTIVE_STUDIES
from tiecast.pipeline.launch import ADDRESS
from tiecast.pipeline.processes import stop_with

ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1")
# In the order in which jobs need them. What is missing here only costs its job the time to import it.
PRELOADED = (
    "tiecast.pipeline.job",
    "tiecast.io.storage",
    "pyarrow.parquet",
    "pyarrow.dataset",
    "tiecast.io.read",
    "tiecast.runtime.kernels:prepare_compiler",
    "tiecast.dimensions.edge_cluster",
    "tiecast.studies.fitted",
    "tiecast.evaluation.conclude",
    "tiecast.models.trees",
    *(f"tiecast.papers.{name}.experiment" for name in PREDICTIVE_STUDIES),
    "tiecast.mechanisms.estimate",
    "tiecast.report.summary",
    "tiecast.report.drawing:prepare_fonts",
    "tiecast.report.page",
    "tiecast.report.explorer",
    "tiecast.report.export",
)


@cache
def start_server() -> str:
    """The address of a server that lives as long as this process, or "" where there can be none."""
    if ADDRESS in os.environ:
        # Several runs can share the server of the process that starts them.
        return os.environ[ADDRESS]
    # Other systems' numerical libraries do not survive a fork. A closed stream's number would go to the socket.
    if sys.platform != "linux" or None in (sys.stdin, sys.stdout, sys.stderr):
        return ""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener, ExitStack() as on_failure:
        # Only this user may enter the folder, and so ask for a job.
        folder = Path(tempfile.mkdtemp(prefix="tiecast-"))
        on_failure.callback(shutil.rmtree, folder)
        listener.bind(str(folder / "jobs"))
        listener.listen(socket.SOMAXCONN)
        lifeline, _held_until_exit = os.pipe()
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=lifeline,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            env=os.environ | ONE_THREAD,
        )
        on_failure.pop_all()
        return str(folder / "jobs")
    return ""


def serve(listener: socket.socket) -> None:
    """Preload whenever no job is waiting, until the standard input closes."""
    # Whatever stops the owner closes the input, and the server then tidies up. Jobs keep the owner's habits.
    ignored = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGCHLD)
    usual = {number: signal.signal(number, signal.SIG_IGN) for number in ignored}
    gc.disable()
    waiting = list(PRELOADED)
    while sys.stdin not in (ready := select.select([listener, sys.stdin], [], [], 0 if waiting else None)[0]):
        if not ready:
            # A job that needs a broken module reports that in its own log.
            with suppress(Exception):
                if callable(loaded := pkgutil.resolve_name(waiting.pop(0))):
                    loaded()
            continue
        with listener.accept()[0] as client:
            # The jobs' collectors then leave alone all that is loaded, and its memory stays shared.
            gc.freeze()
            if not os.fork():
                listener.close()
                for number, handler in usual.items():
                    signal.signal(number, handler)
                _run_job(client)
    shutil.rmtree(Path(listener.getsockname()).parent)


def _run_job(client: socket.socket) -> NoReturn:
    status = 1
    try:
        gc.enable()
        for stream, theirs in enumerate(socket.recv_fds(client, 1, 2)[1], 1):
            os.dup2(theirs, stream)
        sys.argv, folder, environment, launcher = marshal.load(client.makefile("rb"))
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        # Snakemake stops a job by stopping its launcher.
        stop_with(launcher)
        runpy.run_path(sys.argv[0], run_name="__main__")
        status = 0
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(bool(stop.code))
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
    except Exception:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            client.send(bytes([status]))
        os._exit(status)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
