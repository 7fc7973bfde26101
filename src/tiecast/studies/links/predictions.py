"""Each actor's likeliest new links, with a reason in words."""

import numpy as np
import pandas as pd

from tiecast.config.links import LinksSettings
from tiecast.evaluation.contract import Context, Model
from tiecast.features.candidates import SHORTEST_LIST, Candidates
from tiecast.features.items import holdings_of
from tiecast.features.places import PLACES
from tiecast.graph.entries import entry_places
from tiecast.network.network import Network
from tiecast.runtime.arrays import top_per_group
from tiecast.studies.links.features import PairTable
from tiecast.studies.links.steps import prepared

PROMINENT_QUANTILE = 0.9


def top_links(dataset: Network, model: Model, settings: LinksSettings, context: Context) -> pd.DataFrame:
    """Candidates are scored a block at a time, and only each source's best are kept."""
    network = prepared(dataset)
    budget = min(settings.candidate_pairs, settings.predicted_pairs or settings.candidate_pairs)
    candidates = Candidates(network, budget, max(SHORTEST_LIST, 2 * context.top))
    prominent = candidates.prominence > np.quantile(candidates.prominence, PROMINENT_QUANTILE)
    parts = []
    for block in candidates.blocks(np.arange(network.n_actors)):
        # A hostile tie is no link, but neither is it a new one to suggest.
        pairs = (
            block.pairs[entry_places(dataset.adjacency, *block.pairs.T) < 0]
            if dataset.signed
            else block.pairs
        )
        table = PairTable(network, pairs, context.dimensions)
        probabilities = model.score(table)
        best, _ = top_per_group(pairs[:, 0], probabilities, context.top)
        ids = {end: network.ids.take(pairs[best, side]) for side, end in enumerate(("source", "target"))}
        reason = reasons(table.part(best), prominent[pairs[best, 1]])
        parts.append(pd.DataFrame({**ids, "probability": probabilities[best], "reason": reason}))
    return pd.concat(parts, ignore_index=True)


def reasons(table: PairTable, prominent: np.ndarray) -> pd.Series:
    """The facts that speak for each pair. Each distinct combination is put into words once."""
    network, columns = table.network, table.columns(["neighbourhood", "profile"])
    facts = {("{} common neighbour", "{} common neighbours"): columns["common_neighbors"]}
    if network.directed:
        facts["the target already links to the source", ""] = columns["reverse_link"]
    if kinds := list(holdings_of(network)):
        facts["{} shared item", "{} shared items"] = np.sum(
            [columns[f"{kind}_shared"] for kind in kinds], axis=0
        )
    for name in (name for name in columns if name.startswith("same_") and name[5:].lower() in PLACES):
        facts[name.replace("_", " "), ""] = np.nan_to_num(columns[name])
    facts["the target was very active lately" if network.timed else "the target has many links", ""] = (
        prominent
    )
    counts = pd.DataFrame(np.column_stack(list(facts.values())).astype(int))
    codes = counts.groupby(list(counts), sort=False).ngroup().to_numpy()
    texts = [
        "; ".join(words[count > 1].format(count) for words, count in zip(facts, row, strict=True) if count)
        or "little in common; among the best that remain"
        for row in counts.drop_duplicates().to_numpy().tolist()
    ]
    return pd.Series(texts, dtype="str").take(codes).reset_index(drop=True)
