"""Tell Snakemake's progress and failures in plain words."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from tiecast.errors import InputError, TiecastError
from tiecast.pipeline.job import BAD_INPUT, FAILURE

STAGES = {
    "download_dataset": "Download {folder}/{file}",
    "convert_dataset": "Convert {dataset}",
    "split_snapshots": "Split {dataset} into snapshots",
    "extract_dimensions": "Extract the social dimensions of {dataset}",
    "classify_behavior": "Test the {study} methods on {dataset}",
    "train_factor_graph": "Test the {study} methods on {dataset}",
    "predict_links": "Test the {study} methods on {dataset}",
    "fit_model": "Fit the {study} model on {dataset}",
    "apply_model": "Predict {study} on {dataset}",
    "conclude_study": "Write the {study} tables of {dataset}",
    "estimate_mechanisms": "Estimate the mechanisms of {dataset}",
    "export_splits": "Export the {study} splits of {dataset}",
    "draw_figures": "Draw the {study} figures of {dataset}",
    "describe_network": "Describe {dataset}",
    "export_network": "Export {dataset} for Gephi",
    "write_explorer": "Write the explorer",
    "write_summary": "Summarise",
    "write_report": "Write the report",
}


@dataclass
class Progress:
    """A filter on Snakemake's logger, which unlike a handler survives its set-up."""

    live: Live
    running: dict[int, str] = field(default_factory=dict)
    just_finished: str | None = None
    failed: dict[int, tuple[str, list[str]]] = field(default_factory=dict)
    last_error: str | None = None

    def filter(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == "job_info" and record.rule_name in STAGES:
            self.running[record.jobid] = STAGES[record.rule_name].format(**record.wildcards)
        elif event == "job_finished":
            self.just_finished = self.running.pop(record.job_id, None)
            self.failed.pop(record.job_id, None)
        elif event == "progress" and self.just_finished:
            self.live.console.print(f"  [{record.done}/{record.total - 1}] {self.just_finished}")
        elif event == "job_error" and record.jobid in self.running:
            self.failed[record.jobid] = (self.running.pop(record.jobid), record.log)
        elif record.levelno >= logging.ERROR and record.msg:
            self.last_error = " ".join(str(record.msg).split())
        self.live.update(Spinner("dots", Text("; ".join(dict.fromkeys(self.running.values())))))
        return True

    def failure(self, out: Path, own_log: Path) -> TiecastError:
        """The cause and the log of each job that failed, or else Snakemake's own complaint."""
        if not self.failed:
            return TiecastError(f"{self.last_error or _cause_in(own_log)}\n  See {own_log}")
        # A job that never started has no log; Snakemake's tells why, as when a cluster refuses it.
        logs = [(stage, out / job_logs[0]) for stage, job_logs in self.failed.values()]
        causes = [
            (stage, _cause_in(log), log) if log.exists() else (stage, "it did not start", own_log)
            for stage, log in logs
        ]
        message = "\n".join(
            f"{stage} failed: {cause.removeprefix(BAD_INPUT).removeprefix(FAILURE)}\n  See {log}"
            for stage, cause, log in causes
        )
        bad_input = all(cause.startswith(BAD_INPUT) for _, cause, _ in causes)
        return (InputError if bad_input else TiecastError)(message)


def _cause_in(log: Path) -> str:
    """A job's own message, or else the last line that it printed."""
    text = log.read_text(errors="replace").strip()
    start = max(f"\n{text}".rfind(f"\n{mark}") for mark in (BAD_INPUT, FAILURE))
    silent = "it stopped without a message, perhaps for lack of memory or disk space"
    return text[start:] if start >= 0 else text.rpartition("\n")[2] or silent
