"""Hold labels out, by single ties as the paper does, or strictly."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Split, labelled_setting
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.ties.labelled import LabelledTies, Unit
from tiecast.studies.ties.store import TieStore

OWN_SPLIT = "authors' split"
REPEATS, MANY_LABELS = 5, 20_000
VALIDATION_SHARE = 0.75


def strict_unit(ties: LabelledTies) -> Unit:
    """Mirror ties mostly agree, so they go together; and a list of some sources must predict the others."""
    return "source" if ties.unit == "source" else "pair"


def draw_hidden(ties: LabelledTies, unit: Unit, share: float, repeat: int, seed: int) -> np.ndarray:
    """The labelled ties to hide so that `share` of the units stay, stratified by their rarest type.

    Successive repeats move along one order of the units, so they overlap as little as they can.
    """
    groups = ties.groups(unit)[ties.known]
    rarity = np.argsort(np.argsort(-ties.shares, kind="stable"))[ties.labels[ties.known]]
    strata = np.full(groups.max() + 1, -1)
    np.maximum.at(strata, groups, rarity)
    cycle, turn = divmod(repeat, int(1 / min(share, 1 - share) + 1e-9))
    rng, hidden = derive_rng(seed, "hide", cycle), np.zeros(len(strata), bool)
    for stratum in range(len(ties.shares)):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        shown = max(1, min(round(share * len(members)), len(members) - 1))
        start = round(turn * min(share, 1 - share) * len(members))
        hidden[np.roll(members, -start)[shown:]] = True
    return ties.known[hidden[groups]]


@dataclass(frozen=True, eq=False)
class Holdout:
    visible: Dataset
    queries: np.ndarray
    truth: np.ndarray
    groups: np.ndarray

    def split(self, protocol: str, setting: str, repeat: int = 0, lone: bool = False) -> Split:
        given = self.visible, self.queries, self.truth, protocol, setting, repeat
        return Split(*given, bootstrap=lone, groups=self.groups)


def as_truth(labels: np.ndarray, n_types: int) -> np.ndarray:
    return labels == 1 if n_types == 2 else labels[:, None] == np.arange(n_types)


def hold_out(store: TieStore, dataset: Dataset, unit: Unit, share: float, repeat: int, seed: int) -> Holdout:
    ties = store.of(dataset)
    queries = hidden = draw_hidden(ties, unit, share, repeat, seed)
    groups = ties.groups(unit)
    if len(hidden) > store.settings.most_examples:
        lots = derive_rng(seed, "queries", repeat).random(groups.max() + 1)[groups[hidden]]
        queries = hidden[lots <= np.sort(lots)[store.settings.most_examples - 1]]
    truth = as_truth(ties.labels[queries], len(ties.shares))
    return Holdout(
        store.hide(dataset, hidden), queries, truth, np.unique(groups[queries], return_inverse=True)[1]
    )


def make_splits(store: TieStore, dataset: Dataset, seed: int) -> Iterator[Split]:
    ties, settings = store.of(dataset), store.settings
    if isinstance(dataset, ReadyGraph):
        answers = ties.evidence.encode(dataset.variables["label"])
        queries = np.flatnonzero((ties.labels < 0) & (answers >= 0))
        truth = as_truth(answers[queries], len(ties.shares))
        own = Holdout(store.hide(dataset, queries), queries, truth, np.arange(len(queries)))
        yield from (own.split(protocol, OWN_SPLIT, lone=True) for protocol in ("paper", "strict"))
        return
    repeats = settings.repeats or (1 if len(ties.known) > MANY_LABELS else REPEATS)
    strict_shares = {*settings.strict_shares, *(settings.transfer_shares if settings.transfer_from else ())}
    for share in sorted({*settings.paper_shares, *strict_shares}):
        units: dict[str, Unit] = {}
        if share in settings.paper_shares:
            units["paper"] = "tie"
        if share in strict_shares:
            units["strict"] = strict_unit(ties) if dataset.directed else "tie"
        for repeat in range(repeats):
            for unit in dict.fromkeys(units.values()):
                held = hold_out(store, dataset, unit, share, repeat, seed)
                for protocol in (name for name in units if units[name] == unit and len(held.queries)):
                    yield held.split(protocol, labelled_setting(share), repeat, repeats == 1)


def validation_split(store: TieStore, visible: Dataset, seed: int) -> Split:
    held = hold_out(store, visible, strict_unit(store.of(visible)), VALIDATION_SHARE, 0, seed)
    if not len(held.queries):
        raise NotApplicable("Too few ties are labelled to set some aside for validation.")
    return held.split("strict", "validation")
