"""Which type is each tie?"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd

from tiecast.config.ties import TiesSettings
from tiecast.errors import InputError, NotApplicable
from tiecast.models.base import Examples, Model
from tiecast.models.metrics import Metrics, Weights
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.runtime.cache import per_object
from tiecast.studies.base import Split, Study, Tables, actors_of, labelled_setting
from tiecast.studies.ties import predictions, splits
from tiecast.studies.ties.base import TieModel
from tiecast.studies.ties.labelled import LabelledTies, scheme_of, ties_of, with_hidden
from tiecast.studies.ties.layout import find_ties
from tiecast.studies.ties.methods import StackedTies, TieRegression
from tiecast.studies.ties.pfg import Pfg
from tiecast.studies.ties.scheme import Scheme, tie_types, types_of, withheld
from tiecast.studies.ties.transfer import FEWEST_LABELS, Transferred, matched_types, with_fallback

CANDIDATES: dict[str, type[TieModel]] = {
    "Stacked": StackedTies,
    "PFG": Pfg,
    "Logistic regression": TieRegression,
}
TRANSFERRED = "Transferred"
OWN_SPLIT = "authors' split"
FEWEST_PER_TYPE, MOST_TYPES = 2, 30
FEWEST_TO_DOUBT_TRANSFER, FEWEST_TO_CHOOSE = 40, 400
REPEATS, MANY_LABELS = 5, 20_000
ENOUGH_TIES, ENOUGH_RARER = 4000, 500
FOR_VALIDATION = 5000


@per_object
def label_problem(dataset: Dataset) -> str | None:
    """Why the dataset's own labels are not enough to learn from and to test on."""
    if isinstance(dataset, Network) and "label" not in dataset.events:
        return "No tie has a type. Add a label or sign column to the edges, or give --tie-labels."
    counts = tie_types(dataset).value_counts()
    if counts.sum() < FEWEST_LABELS:
        return (
            f"Only {counts.sum()} ties have a type; at least {FEWEST_LABELS} must, or give --transfer-from."
        )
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


class TiesStudy(Study[Dataset, TiesSettings]):
    name, columns, baseline = "ties", ("source", "target", "label"), "Majority"
    simple_rules, listed_by_actor = ("Usual types", "Heaviest use"), False

    @property
    def scheme(self) -> Scheme:
        return Scheme(self.settings, self.dimensions)

    def ties(self, dataset: Dataset) -> LabelledTies:
        return ties_of(dataset, scheme_of(dataset, self.scheme))

    def blocker(self, dataset: Dataset) -> str | None:
        if isinstance(dataset, ReadyGraph) and dataset.variables["known"].all():
            return "The factor graph hides no label, so there is nothing to infer."
        problem = label_problem(dataset)
        if problem is None or not self.settings.transfer_from or isinstance(dataset, ReadyGraph):
            return problem
        if not len(dataset.links) or len(types_of(dataset)) > MOST_TYPES:
            return problem
        # While a run is being planned its sources are not loaded yet. Both are then empty, and nothing blocks it.
        matched, refused = self._transfers(dataset)
        return None if matched else next(iter(refused.values()), None)

    def source(self, name: str) -> Dataset:
        """The dataset of that name in `transfer_from`, which must have labels to teach."""
        if name not in self.sources:
            raise InputError(f"The source network {name!r} of transfer_from was not loaded.")
        if reason := label_problem(self.sources[name]):
            raise NotApplicable(f"{name} cannot be transferred from. {reason}")
        return self.sources[name]

    def _transfers(self, dataset: Dataset) -> tuple[dict[str, tuple[str, ...]], dict[str, str]]:
        """The dataset's names for the types of each source that can serve, and why each other source cannot."""
        matched, refused = {}, {}
        for name in self.settings.transfer_from if self.sources else ():
            try:
                matched[name] = matched_types(dataset, self.source(name), self.scheme)
            except NotApplicable as reason:
                refused[name] = str(reason)
        return matched, refused

    def caveat(self, dataset: Dataset) -> str | None:
        if not label_problem(dataset):
            return None
        return (
            "This network has too few labelled ties of different types for a test, so the accuracy of these "
            "predictions is unknown. They rest on another network's labels, and their probabilities assume that "
            "each type is about as common here as there."
        )

    def headline(self, dataset: Dataset) -> str:
        return "auc"

    def labels(self, dataset: Dataset) -> pd.Index:
        lent = next(iter(self._transfers(dataset)[0].values()), ()) if label_problem(dataset) else ()
        return pd.Index(sorted(self.fitted_labels or lent or types_of(dataset)), dtype="str")

    def exclusive(self, dataset: Dataset) -> bool:
        return True

    def offered(self, dataset: Dataset) -> dict[str, Model]:
        """Every method that may become a candidate, transfer first."""
        transfers = {}
        for order, name in enumerate(self._transfers(dataset)[0]):
            title = f"{TRANSFERRED} from {name}" if order else TRANSFERRED
            transfers[title] = Transferred(self.scheme, self.sources[name])
        names = [name for name in CANDIDATES if name in self.settings.methods] or ["Logistic regression"]
        return {**transfers, **{name: CANDIDATES[name](self.scheme) for name in names}}

    def candidates(self, dataset: Dataset) -> Mapping[str, Model]:
        """With few examples of the rarer types, validation would choose by noise, so fewer methods compete."""
        offered = list(self.offered(dataset).items())
        minority = 0 if label_problem(dataset) else self.ties(dataset).minority
        if minority >= FEWEST_TO_CHOOSE:
            return dict(offered)
        n_transfers = len(self._transfers(dataset)[0]) if minority >= FEWEST_TO_DOUBT_TRANSFER else 0
        return dict(offered[: n_transfers + 1])

    def completed(self, dataset: Dataset, model: Model, seed: int) -> Model:
        if isinstance(dataset, Network) and isinstance(model, TieModel):
            return with_fallback(dataset, model, seed)
        return model

    def validation(self, dataset: Dataset, seed: int) -> Split[Dataset]:
        """Choosing and calibrating need far fewer ties than the final fit, so a large network gives a sample."""
        too_few = NotApplicable("Too few ties are labelled to set some aside for validation.")
        if label_problem(dataset):
            raise too_few
        ties = self.ties(dataset)
        unit, n_known = splits.strict_unit(ties), len(ties.known)
        most = min(max(n_known // 10, FOR_VALIDATION), MANY_LABELS, self.settings.most_examples)
        split = splits.hold_out(dataset, ties, unit, 1 - np.clip(most / n_known, 0.1, 0.25), 0, seed, most)
        if not len(split.examples):
            raise too_few
        shown = self.ties(split.visible)
        return replace(split, known=splits.answered_examples(dataset, shown, shown.examples(most), unit))

    def splits(self, dataset: Dataset, seed: int) -> Iterator[Split[Dataset]]:
        if isinstance(dataset, ReadyGraph):
            yield self._own_split(dataset)
            return
        for share in sorted(set(self.settings.strict_shares)):
            yield from self.repeated(dataset, share, seed)

    def repeated(
        self, dataset: Dataset, share: float, seed: int, strict: bool = True
    ) -> Iterator[Split[Dataset]]:
        """The splits that show `share` of the labels. Unless `strict`, they hide single ties."""
        if label_problem(dataset):
            return
        ties = self.ties(dataset)
        unit = splits.strict_unit(ties) if strict else "tie"
        for repeat in range(self.settings.repeats or _enough_repeats(ties, share)):
            split = splits.hold_out(dataset, ties, unit, share, repeat, seed, self.settings.most_examples)
            if len(split.examples):
                yield split

    def _own_split(self, graph: ReadyGraph) -> Split[Dataset]:
        ties, variables = self.ties(graph), graph.variables
        rows = np.flatnonzero(~variables["known"] & variables["label"].notna())
        everything = ties_of(
            replace(graph, variables=variables.assign(known=variables["label"].notna())), ties.scheme
        )
        examples = splits.answered_examples(graph, everything, rows, "tie")
        return Split(with_hidden(graph, ties, rows), examples, setting=OWN_SPLIT)

    def answered(self, dataset: Dataset, visible: Dataset, examples: Examples) -> Split[Dataset]:
        whole, shown, ties = actors_of(dataset), actors_of(visible), self.ties(dataset)
        rows_there, unit = shown.positions_in(whole), splits.strict_unit(ties)
        rows = find_ties(whole, rows_there[examples.actors])
        if (rows < 0).any() or (ties.labels[rows] < 0).any():
            raise InputError("The exported splits ask about ties whose types this network does not have.")
        trained = find_ties(whole, rows_there[shown.links.loc[shown.known_types.index, ["source", "target"]]])
        answered = replace(splits.answered_examples(dataset, ties, rows, unit), actors=examples.actors)
        setting = labelled_setting(max(self.settings.strict_shares))
        return Split(visible, answered, setting=setting, trained=ties.groups(unit)[trained])

    def measure(self, split: Split[Dataset], scores: np.ndarray, weights: Weights) -> Metrics:
        return splits.measure(self.ties(split.visible), split.examples, scores, weights)

    def predict(self, dataset: Dataset, model: Model, actors: np.ndarray | None, top: int) -> pd.DataFrame:
        return predictions.likeliest_types(dataset, model, self.labels(dataset), actors)

    def companions(self, dataset: Dataset, model: Model, top: int) -> Tables:
        if isinstance(dataset, ReadyGraph):
            return {}
        return predictions.companions(dataset, model, self.labels(dataset), top)

    def score_pairs(self, dataset: Dataset, model: Model, pairs: pd.DataFrame) -> pd.DataFrame:
        return predictions.listed_pairs(actors_of(dataset), model, self.labels(dataset), pairs)

    def omissions(self, dataset: Dataset) -> list[tuple[str, str]]:
        if isinstance(dataset, ReadyGraph):
            return []
        rows = [
            (f"{kind} {name}", "The tie's type follows from it, so it is not used as a feature.")
            for kind, names in zip(("column", "relation"), withheld(dataset), strict=True)
            for name in names
        ]
        if _has_ended_labels(dataset):
            standing = "in the last wave" if dataset.waves else "at the end"
            rows.append(
                ("ties that have ended", f"Only ties that stand {standing} are learned from and typed.")
            )
        refused = self._transfers(dataset)[1]
        return rows + [(f"transfer from {name}", reason) for name, reason in refused.items()]


def _enough_repeats(ties: LabelledTies, share: float) -> int:
    """Splits are repeated until their smaller sides hold enough ties in all, and enough of the rarer types."""
    if len(ties.known) > MANY_LABELS:
        return 1
    rounds = max(ENOUGH_TIES / len(ties.known), ENOUGH_RARER / ties.minority)
    return min(REPEATS, ceil(rounds / min(share, 1 - share)))


def _has_ended_labels(network: Network) -> bool:
    events = network.events
    if "until" not in events or "label" not in events:
        return False
    labelled = events[events["label"].notna() & (events["source"] != events["target"])]
    return bool((find_ties(network, labelled[["source", "target"]].to_numpy()) < 0).any())


STUDY = TiesStudy
