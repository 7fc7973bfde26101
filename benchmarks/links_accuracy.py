"""Accuracy of the links study. Its defaults were designed on intervals earlier than the strict tests here."""

from collections.abc import Iterator

from harness import Result, main
from tiecast.studies.links.methods import BLEND, HEURISTICS

from tiecast.config.links import LinksSettings
from tiecast.datasets.catalogue import load
from tiecast.evaluation.contract import SELECTED
from tiecast.evaluation.evaluate import evaluate
from tiecast.studies.links.study import STUDY

SLIDES_INTERVAL = 4
DATASETS = {"epinions-timed": "", "mathoverflow": "", "collegemsg": " (left out of the design)"}


def balanced() -> Iterator[Result]:
    settings = LinksSettings(folds=10, paper_pairs=10_000, paper_interval=SLIDES_INTERVAL)
    study = STUDY(settings)
    study.runs = lambda method, split: split.protocol == "paper"  # type: ignore[method-assign]
    folds = evaluate(study, load("epinions-timed"), 0, ["Rotation Forest", BLEND])["folds"]
    auc = folds[folds["metric"] == "auc"].groupby("method")["value"].mean()
    for method, target in (("Rotation Forest", 0.88), (BLEND, 0.98)):
        yield Result(
            f"Links, balanced AUC on epinions-timed, {method}",
            f"{target}",
            f"{auc[method]:.3f}",
            auc[method] >= target,
        )


def strict(name: str) -> Iterator[Result]:
    settings = LinksSettings.model_validate(
        {"methods": list(HEURISTICS), "ratios": [], "test_pairs": 1_500_000}
    )
    tables = evaluate(STUDY(settings), load(name), 0, [SELECTED, *HEURISTICS])
    folds, label = tables["folds"], name + DATASETS[name]
    precision = folds[folds["metric"] == "average_precision"].groupby("method")["value"].mean()
    ours, heuristics = precision[SELECTED], precision.drop(SELECTED)
    for kind, rivals in (("structural", heuristics.drop("Recent activity")), ("single", heuristics)):
        yield Result(
            f"Links, strict average precision on {label}",
            f"4× the best {kind} heuristic",
            f"{ours / rivals.max():.1f}× ({ours:.4f}; {rivals.idxmax()} {rivals.max():.4f})",
            ours >= 4 * rivals.max(),
        )
    predicted, observed = (tables["calibration"][f"{part}_events"] for part in ("predicted", "observed"))
    ratio, each = (
        predicted.sum() / observed.sum(),
        ", ".join(f"{value:.2f}" for value in predicted / observed),
    )
    yield Result(
        f"Links, predicted over real new links on {label}",
        "within a factor of 1.5",
        f"{ratio:.2f} (by interval: {each})",
        1 / 1.5 <= ratio <= 1.5,
    )


def run() -> Iterator[Result]:
    yield from balanced()
    for name in DATASETS:
        yield from strict(name)


if __name__ == "__main__":
    main(run)
