"""Run Snakemake in this process, with its chatter in a log and its progress in plain words."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from tiecast.config.layout import Layout
from tiecast.config.paths import workflow_root
from tiecast.errors import InputError, TiecastError
from tiecast.runtime.job import BAD_INPUT, FAILURE, OWNER

STAGES = {
    "download_dataset": "Download {folder}/{file}",
    "convert_dataset": "Convert {dataset}",
    "split_snapshots": "Split {dataset} into snapshots",
    "extract_dimensions": "Extract the social dimensions of {dataset}",
    "classify_behavior": "Test the {study} methods on {dataset}",
    "train_factor_graph": "Test the {study} methods on {dataset}",
    "predict_links": "Test the {study} methods on {dataset}",
    "conclude_study": "Predict {study} on {dataset}",
    "export_splits": "Export the {study} splits of {dataset}",
    "draw_figures": "Draw the {study} figures of {dataset}",
    "write_summary": "Summarise",
    "write_report": "Write the report",
}


@dataclass
class Progress:
    """A filter on Snakemake's logger, which unlike a handler survives its set-up."""

    live: Live
    running: dict[int, str] = field(default_factory=dict)
    just_finished: str | None = None
    failed: dict[str, str] = field(default_factory=dict)
    last_error: str = "Snakemake stopped"

    def filter(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == "job_info" and record.rule_name in STAGES:
            self.running[record.jobid] = STAGES[record.rule_name].format(**record.wildcards)
        elif event == "job_finished":
            self.just_finished = self.running.pop(record.job_id, None)
        elif event == "progress" and self.just_finished:
            self.live.console.print(f"  [{record.done}/{record.total - 1}] {self.just_finished}")
        elif event == "job_error" and record.jobid in self.running:
            self.failed[record.log[0]] = self.running.pop(record.jobid)
        elif record.levelno >= logging.ERROR and record.msg:
            self.last_error = " ".join(str(record.msg).split())
        self.live.update(Spinner("dots", Text("; ".join(self.running.values()))))
        return True


def run_snakemake(out: Path, cores: int | None, extra: list[str]) -> None:
    """Run the config saved in `out`, or raise with the cause and the log of each job that failed."""
    layout = Layout(out)
    arguments = [
        *("--snakefile", str(workflow_root() / "Snakefile"), "--configfile", str(layout.config)),
        *("--directory", str(out), "--cores", str(cores or "all"), "--scheduler", "greedy"),
        *("--rerun-incomplete", "--keep-going", "--nocolor", *extra),
    ]
    os.environ[OWNER] = str(os.getpid())
    log = layout.log("snakemake")
    with _output_to(log) as screen, chdir(out):
        from snakemake.cli import main
        from snakemake.logging import logger

        console = Console(file=screen, markup=False, highlight=False, emoji=False, soft_wrap=True)
        progress = Progress(
            Live(console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
        )
        logger.addFilter(progress)
        with progress.live:
            try:
                main(arguments)
            except SystemExit as stop:
                if not stop.code:
                    return
    if not progress.failed:
        cause = _last_line(log) if progress.last_error == Progress.last_error else progress.last_error
        raise TiecastError(f"{cause}\n  See {log}")
    causes = {out / job_log: (stage, _last_line(out / job_log)) for job_log, stage in progress.failed.items()}
    message = "\n".join(
        f"{stage} failed: {cause.removeprefix(BAD_INPUT).removeprefix(FAILURE)}\n  See {job_log}"
        for job_log, (stage, cause) in causes.items()
    )
    bad_input = all(cause.startswith(BAD_INPUT) for _, cause in causes.values())
    raise (InputError if bad_input else TiecastError)(message)


def _last_line(log: Path) -> str:
    """A job's own message, or else the last line that it printed."""
    text = log.read_text(errors="replace").strip() if log.exists() else ""
    start = max(f"\n{text}".rfind(f"\n{mark}") for mark in (BAD_INPUT, FAILURE))
    silent = "it stopped without a message, perhaps for lack of memory or disk space"
    return text[start:] if start >= 0 else text.rpartition("\n")[2] or silent


@contextmanager
def _output_to(log: Path) -> Iterator[TextIO]:
    """Send both streams of this process and its children to `log`, and yield the real standard output."""
    log.parent.mkdir(parents=True, exist_ok=True)
    sys.stdout.flush()
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    with log.open("w") as file, os.fdopen(os.dup(1), "w", errors="replace") as screen:
        for stream in saved:
            os.dup2(file.fileno(), stream)
        try:
            yield screen
        finally:
            with suppress(OSError):
                sys.stdout.flush()
            for stream, original in saved.items():
                os.dup2(original, stream)
