import os
import subprocess
import sys
from functools import partial

import pytest

from tiecast.errors import TiecastError
from tiecast.pipeline.processes import call_in_subprocess

CALLER = """
from functools import partial
from tiecast.pipeline.processes import call_in_subprocess
call_in_subprocess("Waiting", partial(exec, "print('started', flush=True); import time; time.sleep(99)"))
"""


def test_a_process_that_dies_is_named():
    assert call_in_subprocess("Asking", os.getpid) != os.getpid()
    with pytest.raises(TiecastError, match="Reading stopped without a message"):
        call_in_subprocess("Reading", partial(os._exit, 9))


def test_the_process_stops_with_its_caller():
    caller = subprocess.Popen([sys.executable, "-c", CALLER], stdout=subprocess.PIPE, text=True)
    assert caller.stdout.readline() == "started\n"
    caller.kill()
    # The pipe closes only once the worker, which shares it, has gone.
    assert caller.communicate(timeout=20)[0] == ""
