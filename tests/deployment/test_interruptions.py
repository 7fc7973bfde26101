import errno
import os
import subprocess
import sys

import pytest

from tiecast.cli.folder import occupied
from tiecast.errors import TiecastError
from tiecast.pipeline.job import OWNER

JOB = """
import time
from tiecast.pipeline.job import run_job

def work():
    print("started", flush=True)
    time.sleep(60)

run_job(work)
"""


def start_job(owner):
    environment = os.environ | {OWNER: str(owner.pid)}
    return subprocess.Popen([sys.executable, "-c", JOB], env=environment, stdout=subprocess.PIPE, text=True)


def test_a_job_stops_with_its_command_and_does_not_start_after_it():
    owner = subprocess.Popen(["sleep", "60"])
    job = start_job(owner)
    assert job.stdout.readline() == "started\n"
    owner.kill()
    assert job.wait(timeout=20) == 1
    owner.wait()
    assert start_job(owner).communicate(timeout=20)[0] == ""


def test_a_full_disk_is_named_with_the_way_on(tmp_path):
    with pytest.raises(TiecastError, match="same command will resume"), occupied(tmp_path):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with pytest.raises(TiecastError, match=r"^another cause$"), occupied(tmp_path):
        raise TiecastError("another cause")
