"""All four studies on networks of awkward shapes, at two sizes and through each interface."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import FOUR_STUDIES
from harness import IN_ONE_PROCESS, Result, main, seconds_of

from tiecast.config.paths import workflow_root

SIZES = (10_000, 100_000)
Shape = Callable[[int, np.random.Generator], np.ndarray]


def dense(count: int, rng: np.random.Generator) -> np.ndarray:
    """Half of all ordered pairs."""
    n_actors = round((2 * count) ** 0.5)
    return np.column_stack(np.divmod(rng.choice(n_actors**2, count, replace=False), n_actors))


def star(count: int, rng: np.random.Generator) -> np.ndarray:
    """Nine edges in ten lead to one of three hubs."""
    ends = rng.integers(count // 2, size=(count, 2))
    ends[:, 1] = np.where(rng.random(count) < 0.9, ends[:, 1] % 3, ends[:, 1])
    return ends


def ring(count: int, rng: np.random.Generator) -> np.ndarray:
    """Actors know only those close by, so paths are long."""
    sources = rng.integers(count // 5, size=count)
    return np.column_stack([sources, (sources + rng.integers(1, 12, size=count)) % (count // 5)])


def groups(count: int, rng: np.random.Generator) -> np.ndarray:
    """Groups of 20, with a third of the edges between any two actors."""
    ends = rng.integers(count // 5, size=(count, 2))
    ends[:, 1] = np.where(rng.random(count) < 2 / 3, ends[:, 0] // 20 * 20 + ends[:, 1] % 20, ends[:, 1])
    return ends


# The shape, how many actor labels and tie types it has, and the length of its ids.
CASES: dict[str, tuple[Shape, int, int, int]] = {
    "Dense": (dense, 5, 2, 6),
    "Star-like": (star, 5, 2, 6),
    "Ring-like": (ring, 5, 2, 6),
    "500 labels, 30 tie types": (groups, 500, 30, 6),
    "Ids of 200 characters": (groups, 5, 2, 200),
}


def write_case(folder: Path, name: str, count: int) -> None:
    """A fifth of the ties lack a type, and half of the actors a label."""
    (shape, n_labels, n_types, id_length), rng = CASES[name], np.random.default_rng(0)
    ends = pd.DataFrame(shape(count, rng), columns=["source", "target"]).drop_duplicates()
    ids = "a" + pd.Series(np.arange(ends.to_numpy().max() + 1)).astype("str").str.zfill(id_length - 1)
    types = np.array(["positive", *(f"type {number}" for number in range(1, n_types))])
    noise = rng.integers(n_types, size=len(ends)) * (rng.random(len(ends)) < 0.5)
    label = pd.Series(types[(ends["source"] // 20 + noise) % n_types]).where(rng.random(len(ends)) < 0.8)
    edges = pd.DataFrame({end: ids.array.take(ends[end]) for end in ends})
    edges.assign(time=1.6e9 + 60 * edges.index, label=label).to_csv(folder / "edges.csv", index=False)
    width = 20 if n_labels < 100 else 4
    labelled = ids[np.unique(ends)].sample(frac=0.5, random_state=rng)
    labels = pd.DataFrame(
        {"node": labelled, "label": [f"club {a // width % n_labels}" for a in labelled.index]}
    )
    labels.to_csv(folder / "labels.csv", index=False)


def seconds_by_interface(folder: Path) -> tuple[float, float, float]:
    command = ("-m", "tiecast", "run", "edges.csv", "--labels=labels.csv", "--positive=positive", "--out=out")
    python, whole = seconds_of(folder, "-c", IN_ONE_PROCESS), seconds_of(folder, *command, *FOUR_STUDIES)
    saved = ("--snakefile", workflow_root() / "Snakefile", "--configfile", "out/config.yaml")
    return python, whole, seconds_of(folder, "-m", "snakemake", *saved, "--cores", "all", "--forceall")


def run() -> Iterator[Result]:
    for name in CASES:
        seconds = []
        for count in SIZES:
            with TemporaryDirectory() as folder:
                write_case(Path(folder), name, count)
                seconds.append(seconds_by_interface(Path(folder)))
        small, large = (" / ".join(f"{value:.0f}" for value in row) for row in seconds)
        growth, overhead = (
            max(np.divide(seconds[1], seconds[0])),
            max(max(row[1:]) / row[0] for row in seconds),
        )
        yield Result(
            name,
            "15× the time for 10× the edges; the workflow within twice Python's time",
            f"{small} s, then {large} s: at most {growth:.1f}×; {overhead:.1f}× Python's",
            growth <= 15 and overhead <= 2,
        )


if __name__ == "__main__":
    main(run)
