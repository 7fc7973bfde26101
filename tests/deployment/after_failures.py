"""Fill the disk or kill the command in each stage, and see the same command resume to the same tables.

Needs root, to mount a small disk that only this script sees.
"""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from trials import TIECAST, assert_same_tables, isolate, run, small_run

STAGES = (
    "convert_dataset",
    "extract_dimensions",
    "fit_model",
    "apply_model-0",
    "conclude_study",
    "draw_figures",
    "write_report",
)


def start(command, out, stage):
    """The running command, once a job of `stage` has begun."""
    began = time.time()
    process = subprocess.Popen(
        [*command, "--out", out],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    while not any(log.stat().st_mtime > began for log in out.glob(f"logs/**/{stage}.log")):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.01)
    return process


def fill(disk, spare=0):
    with (disk / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free - spare)


def assert_told_of_full_disk(process):
    said = process.communicate(timeout=120)[0]
    assert process.returncode == 1, said
    assert "is full. Free some space" in said, said
    assert "Traceback" not in said, said


def fill_in_each_stage(command, disk, out):
    fill(disk)
    assert_told_of_full_disk(
        subprocess.Popen(
            [*command, "--out", out], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
    )
    for turn, stage in enumerate(STAGES):
        (disk / "filler").unlink()
        process = start(command, out, stage)
        # With a little to spare, some files are written whole and the next in part.
        fill(disk, spare=turn % 2 * 8192)
        assert_told_of_full_disk(process)
    (disk / "filler").unlink()


def kill_in_each_stage(command, out, kill, delay):
    for stage in STAGES:
        process = start(command, out, stage)
        time.sleep(delay)
        jobs = psutil.Process(process.pid).children(recursive=True)
        kill(process.pid, signal.SIGKILL)
        process.wait()
        assert not psutil.wait_procs(jobs, timeout=30)[1], f"Jobs of {stage} outlived the command."
        if kill is os.kill and not delay:
            assert '"seconds"' not in next(out.glob(f"logs/**/{stage}.log")).read_text(), f"{stage} ran on."


def resume(command, out, expected, after):
    run(*command, "--out", out)
    assert not list(out.rglob(".partial-*"))
    print(
        f"{after} in {len(STAGES)} stages: {assert_same_tables(out, expected)} tables are identical",
        flush=True,
    )


if __name__ == "__main__":
    isolate()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command, clean, disk = (
            [*TIECAST, *small_run(folder), "--cores", "1"],
            folder / "clean",
            folder / "disk",
        )
        run(*command, "--out", clean)
        disk.mkdir()
        run("mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", disk)
        try:
            fill_in_each_stage(command, disk, disk / "out")
            resume(command, disk / "out", clean, "A full disk")
        finally:
            run("umount", "--lazy", disk)
        for name, kill, delay in (("command", os.kill, 0), ("group", os.killpg, 0.3)):
            kill_in_each_stage(command, folder / name, kill, delay)
            resume(command, folder / name, clean, f"kill -9 of the {name}")
