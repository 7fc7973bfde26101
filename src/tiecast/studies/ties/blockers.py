"""Why a dataset cannot serve the ties study."""

from tiecast.network.ready_graph import Dataset, ReadyGraph

FEWEST_LABELS, FEWEST_PER_TYPE, MOST_TYPES = 10, 2, 30


def blocker(dataset: Dataset) -> str | None:
    if isinstance(dataset, ReadyGraph):
        labels = dataset.variables["label"][dataset.variables["known"]]
        if dataset.variables["known"].all():
            return "The factor graph hides no label, so there is nothing to infer."
    elif "label" in dataset.events:
        labels = dataset.links["label"]
    else:
        return "No tie has a type. Add a label or sign column to the edges, or give --tie-labels."
    counts = labels.value_counts()
    if counts.sum() < FEWEST_LABELS:
        return f"Only {counts.sum()} ties have a type; at least {FEWEST_LABELS} must."
    if len(counts) == 1:
        return (
            f"Every labelled tie is of the type {counts.index[0]!r}. Label some ties of another type, or say "
            "what the unlisted ones are with --unlisted other or --unlisted other-per-source."
        )
    if len(counts) > MOST_TYPES:
        return f"The ties have {len(counts):,} different types; merge them into at most {MOST_TYPES}."
    if counts.iloc[1] < FEWEST_PER_TYPE:
        return f"Only the type {counts.index[0]!r} has more than one tie; label more ties of another type."
    return None
