"""NetworKit's link predictor on tiecast's own links and closure splits, through the commands that users have."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from harness import NETWORKIT, Result, in_fresh_process, main, peer_python

from tiecast.config.catalogue import find_entry
from tiecast.datasets.download import local_folder
from tiecast.evaluation.wording import interval_text

STUDIES = ("links", "closure")


def tiecast(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "tiecast", *map(str, arguments)], check=True, stdout=sys.stderr)


def run() -> Iterator[Result]:
    edges = local_folder(find_entry("collegemsg")) / "CollegeMsg.txt.gz"
    peer, python = Path(__file__).parent / "peers" / "networkit_links.py", peer_python("networkit", NETWORKIT)
    with TemporaryDirectory() as out:
        tiecast("run", edges, *(f"--study={study}" for study in STUDIES), "--export-splits", "--out", out)
        for study in STUDIES:
            folder = Path(out, "CollegeMsg", study)
            in_fresh_process(peer, folder / "splits", python=python)
            tiecast("score", out, folder / "splits" / "scores.csv", "--study", study)
            scores = pd.read_csv(folder / "yours" / "metrics.csv").pivot_table("value", "metric", "method")
            scores = scores.loc[["auc", "average_precision"]]
            loss = pd.read_csv(folder / "yours" / "differences.csv").query(
                "against == 'Selected' and metric == 'auc'"
            )
            gain = -loss[["value", "ci_high", "ci_low"]].iloc[0].to_numpy()
            yield Result(
                f"AUC / average precision against NetworKit's resource allocation, {study}, collegemsg",
                "Higher AUC, by a paired test",
                "{:.3f} / {:.4f} against {:.3f} / {:.4f}; ".format(*scores["Selected"], *scores["Yours"])
                + f"AUC gain {interval_text(*gain)}",
                gain[1] > 0,
            )


if __name__ == "__main__":
    main(run)
