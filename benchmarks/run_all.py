"""Run every benchmark, or those named, and rewrite their tables in docs/performance.md."""

import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tiecast.runtime.atomic import write_text

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs" / "performance.md"
WHOLE_RUNS = ("commands", "shapes", "scale")
ANSWERS = {True: "yes", False: "no", None: ""}


def hardware() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    count = len(os.sched_getaffinity(0))
    cores = "one core" if count == 1 else f"{count} cores"
    return f"{names[0] if names else platform.machine()}, {cores}, Python {platform.python_version()}"


def table_of(name: str) -> str:
    rows = ["| Work | Measured | Data used in design |", "|---|---|---|"]
    command = [sys.executable, str(HERE / f"{name}.py")]
    with TemporaryDirectory() as empty:
        # With no compiled code at hand, a kernel's first call shows what compiling it costs.
        environment = os.environ | ({} if name in WHOLE_RUNS else {"NUMBA_CACHE_DIR": empty})
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as benchmark:
            for result in map(json.loads, benchmark.stdout or ()):
                rows.append("| {work} | {measured} | {0} |".format(ANSWERS[result["in_design"]], **result))
                print(rows[-1], f"Missed: {result['target']}" if result["met"] is False else "", flush=True)
    if benchmark.returncode:
        sys.exit(f"benchmarks/{name}.py failed.")
    return "\n".join([*rows, "", f"`make bench ONLY={name}` on {hardware()}."])


def main() -> None:
    for name in sys.argv[1:] or re.findall(r"<!-- (\w+) -->", PAGE.read_text(encoding="utf-8")):
        table = table_of(name)
        before, start, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {name} -->\n")
        write_text(PAGE, f"{before}{start}{table}\n{rest[rest.index(f'<!-- /{name} -->') :]}")


if __name__ == "__main__":
    main()
