"""The two tables that explain a study's predictions: `evidence` on average, and `highlights` for the likeliest."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.findings import Findings
from tiecast.network.ready_graph import Dataset
from tiecast.studies.base import Study, Tables, actors_of, picked
from tiecast.studies.selection import Selected

HIGHLIGHTS, MOST_EXPLAINED = 10, 500


def explained_tables(study: Study, dataset: Dataset, model: Selected, tables: Tables) -> Tables:
    """`tables` are the study's other tables. A method that explains nothing gets no `evidence` and no reasons.

    The report shows the highlights, and is meant to be shared. So their reasons are only named, and the details,
    such as an actor's age or a pair's number of contacts, are left out.
    """
    top, predictions = _likeliest(study, dataset, tables), tables["predictions"]
    sample = predictions.iloc[:: len(predictions) // MOST_EXPLAINED + 1]
    if top.empty:
        return {"highlights": top}
    queries = pd.concat([top, sample], ignore_index=True).rename(columns={"a": "source", "c": "target"})
    try:
        network = actors_of(study.prepared(dataset))
        examples, rows, columns = study.locate(network, queries)
        why = model.explain(network, examples)
    except NotApplicable:
        return {"highlights": top}
    found = {"highlights": top.assign(reason=replace(why, details={}).sentences(columns).set_axis(rows))}
    if (sampled := rows >= len(top)).any():
        sizes = {
            name: np.abs(picked(part, columns)[sampled]).mean() for name, part in why.contributions.items()
        }
        ranked = pd.Series(sizes).sort_values(ascending=False, kind="stable")
        found["evidence"] = ranked.rename_axis("reason").reset_index(name="contribution")
    return found


def _likeliest(study: Study, dataset: Dataset, tables: Tables) -> pd.DataFrame:
    """Of two classes the rare one is of interest, though the common one is surer. Its rows keep their `rank`."""
    rows, candidates = tables["predictions"], tables.get("candidates", pd.DataFrame())
    rare = Findings(study.name, tables, study.headline(dataset), study.baseline).rare_class
    if len(candidates) and rare is not None:
        rows = candidates[candidates["label"] == rare["label"]] if "label" in candidates else candidates
    elif len(candidates) and rows.empty:
        rows = candidates
    rows = rows.nlargest(HIGHLIGHTS, "probability") if len(rows) else rows
    return rows.drop(columns="reason", errors="ignore").reset_index(drop=True)
