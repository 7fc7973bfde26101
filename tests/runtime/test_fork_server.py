import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tiecast.pipeline import launch

OWNER = "from tiecast.pipeline.fork_server import start_server; print(start_server(), flush=True); input()"
ECHO = """
import os, sys
print(sys.argv[1:], os.getcwd(), os.environ["NUMBA_NUM_THREADS"], __name__)
from tiecast.runtime.kernels import thread_count
print(thread_count(), file=sys.stderr)
"""


def start_owner(**options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    owner = subprocess.Popen([sys.executable, "-c", OWNER], text=True, **pipes, **options)
    return owner, owner.stdout.readline().strip()


@pytest.fixture(scope="module")
def address():
    owner, address = start_owner()
    yield address
    owner.communicate("\n")


def start(folder, code, launcher=(), **variables):
    (folder / "job.py").write_text(code)
    command = [sys.executable, *launcher, folder / "job.py", "two words", "$é"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, env=os.environ | variables, text=True, **pipes)


def launched(folder, code, address, **variables):
    return start(folder, code, ["-SP", launch.__file__], **{launch.ADDRESS: address}, **variables)


def outcome(job):
    output, errors = job.communicate(timeout=60)
    return job.returncode, output, errors.splitlines()[-1:]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.mark.parametrize("code", [ECHO, "exit(3)", "raise SystemExit('Error: no')", "print(1); 1 / 0"])
def test_a_job_ends_as_in_a_python_of_its_own_with_or_without_a_server(tmp_path, address, code):
    expected = outcome(start(tmp_path, code, NUMBA_NUM_THREADS="7"))
    for server in (address, "", str(tmp_path / "gone")):
        assert outcome(launched(tmp_path, code, server, NUMBA_NUM_THREADS="7")) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")
class TestForks:
    def test_jobs_share_no_state(self, tmp_path, address):
        code = "import sys; print(hasattr(sys, 'mark')); sys.mark = 1"
        assert [outcome(launched(tmp_path, code, address))[1] for _ in range(2)] == ["False\n"] * 2

    def test_a_killed_job_fails(self, tmp_path, address):
        assert outcome(launched(tmp_path, "import os; os.kill(os.getpid(), 9)", address))[0] == 1

    def test_a_job_stops_with_its_launcher(self, tmp_path, address):
        launcher = launched(
            tmp_path, "import os, time; print(os.getpid(), flush=True); time.sleep(99)", address
        )
        job = int(launcher.stdout.readline())
        assert job != launcher.pid
        launcher.kill()
        launcher.wait()
        assert eventually(lambda: not psutil.pid_exists(job))

    def test_the_server_is_private_and_leaves_with_its_owner(self):
        owner, address = start_owner()
        assert Path(address).parent.stat().st_mode & 0o077 == 0
        owner.kill()
        owner.wait()
        assert eventually(lambda: not Path(address).parent.exists())

    def test_a_closed_terminal_leaves_no_folder(self, tmp_path):
        owner, address = start_owner(process_group=0)
        assert outcome(launched(tmp_path, "pass", address))[0] == 0
        os.killpg(owner.pid, signal.SIGHUP)
        owner.wait()
        assert eventually(lambda: not Path(address).parent.exists())

    def test_a_path_too_long_for_a_socket_means_no_server_and_no_folder(self, tmp_path):
        (deep := tmp_path / ("x" * 120)).mkdir()
        owner, address = start_owner(env=os.environ | {"TMPDIR": str(deep)})
        owner.communicate("\n")
        assert (address, list(deep.iterdir())) == ("", [])


def test_all_that_is_preloaded_exists():
    from pkgutil import resolve_name

    from tiecast.pipeline.fork_server import PRELOADED

    assert all(map(resolve_name, PRELOADED))
