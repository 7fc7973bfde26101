"""The behavior study: predict the labels of unlabelled actors from the network and the known labels."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.config.behavior import BehaviorSettings
from tiecast.errors import NotApplicable
from tiecast.models.base import Examples, Explanation, Model
from tiecast.models.baselines import Majority
from tiecast.models.metrics import Metrics, Weights
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import blocks
from tiecast.runtime.randomness import derive_rng, derive_seed
from tiecast.studies.base import Split, Study, Tables, labelled_setting
from tiecast.studies.behavior.decisions import label_metrics, mean_auc, strict_metrics
from tiecast.studies.behavior.evidence import Evidence, omitted, without_giveaways
from tiecast.studies.behavior.label_next import most_informative
from tiecast.studies.behavior.labels import known_labels, stratified_split, unlabelled_actors, without_labels
from tiecast.studies.behavior.socio_dim import SocioDim
from tiecast.studies.behavior.stacked import Stacked
from tiecast.studies.behavior.views import spectrum_of
from tiecast.studies.behavior.votes import RelationalNeighbour

TIES_ALONE, ATTRIBUTES_ALONE = "Ties alone", "Attributes alone"
FEWEST_LABELLED = 10
FEWEST_TO_VALIDATE = 20
FEWEST_TO_CHOOSE = 200
SELF_CALIBRATED = 2000
"""With this many labelled actors the stack's few weights cannot overfit, so a second fit would calibrate nothing."""
REPEATS = 5
LARGE_NETWORK_LINKS = 500_000
RARE = 0.2
"""Below this share, the rarer of two labels is judged by average precision in place of AUC."""
CELLS_AT_ONCE = 200_000
MOST_EXPLAINING_WORK = 100_000_000


class BehaviorStudy(Study[Network, BehaviorSettings]):
    name = "behavior"
    columns = ("node", "label")
    baseline = "Majority"
    simple_rules = ("wvRN",)

    def blocker(self, dataset: Dataset) -> str | None:
        if not isinstance(dataset, Network):
            return "A ready-made factor graph has no actors to label."
        labels = dataset.labels
        n_labelled, n_labels = labels["node"].nunique(), labels["label"].nunique()
        if not n_labelled:
            return "No actor has a label. Give a file of node, label rows with --labels."
        if n_labelled < FEWEST_LABELLED:
            return f"At least {FEWEST_LABELLED} actors need a label, but {n_labelled} have one."
        if len(labels) == n_labelled * n_labels:
            return (
                "Every labelled actor has the same labels, so there is nothing to tell apart. Also list actors "
                'known not to have them, under a label such as "other", or say what all the rest are with --unlisted.'
            )
        if len(labels) == n_labels:
            return (
                "No two actors share a label, so none can be learned. Labels should name groups, not actors."
            )
        if n_labels > self.settings.max_labels:
            return (
                f"There are {n_labels:,} different labels, and the limit is {self.settings.max_labels:,}. "
                "Leave out the rare ones. A config file or a Python call can also raise max_labels."
            )
        return None if len(dataset.links) else "No two actors are tied."

    def prepared(self, dataset: Network) -> Network:
        return without_giveaways(dataset)

    def omissions(self, dataset: Network) -> list[tuple[str, str]]:
        return omitted(dataset)

    def labels(self, dataset: Network) -> pd.Index:
        return known_labels(dataset).names

    def exclusive(self, dataset: Network) -> bool:
        return known_labels(dataset).exclusive

    def headline(self, dataset: Network) -> str:
        """Two classes are judged by ranking, since accuracy rewards never naming the rarer one."""
        known = known_labels(dataset)
        if not known.two_classes:
            return "micro_f1"
        return "average_precision" if known.rates.min() < RARE else "auc"

    def method(self, dataset: Network, name: str) -> Model:
        """The unfitted method of this name."""
        if name in ("Stacked", TIES_ALONE, ATTRIBUTES_ALONE):
            evidence = Evidence.of(self.prepared(dataset), self.dimensions)
            ablated = {TIES_ALONE: evidence.ties_alone(), ATTRIBUTES_ALONE: evidence.attributes_alone()}
            return Stacked(ablated.get(name, evidence))
        return {"wvRN": RelationalNeighbour(), "Majority": Majority()}.get(name) or SocioDim(
            name.removesuffix(" logistic"),
            self.dimensions,
            "logistic" if name.endswith(" logistic") else "svm",
            self.settings.n_dimensions if name.startswith("EdgeCluster") else None,
            self.settings.blocks if name.startswith("Block model") else None,
        )

    def candidates(self, dataset: Network) -> Mapping[str, Model]:
        """`Stacked` already weighs the other two, so beside it they could win only by luck."""
        listed = [name for name in ("wvRN", "EdgeCluster") if name in self.settings.methods]
        if "Stacked" in self.settings.methods or not listed:
            listed = ["Stacked"]
        enough = len(known_labels(dataset).actors) >= FEWEST_TO_CHOOSE
        return {name: self.method(dataset, name) for name in (listed if enough else listed[:1])}

    def validation(self, dataset: Network, seed: int) -> Split[Network]:
        n_labelled = len(known_labels(dataset).actors)
        if n_labelled < FEWEST_TO_VALIDATE:
            raise NotApplicable(f"Validation needs at least {FEWEST_TO_VALIDATE} labelled actors.")
        if n_labelled >= SELF_CALIBRATED and not self.own and list(self.candidates(dataset)) == ["Stacked"]:
            raise NotApplicable("Stacked has no rival, and its weights were fitted on held-out votes.")
        return stratified_split(self.prepared(dataset), 0.75, seed)

    def splits(self, dataset: Network, seed: int) -> Iterator[Split[Network]]:
        repeats = self.settings.repeats or (1 if len(dataset.links) > LARGE_NETWORK_LINKS else REPEATS)
        for share in sorted(set(self.settings.shares)):
            for repeat in range(repeats):
                yield stratified_split(
                    self.prepared(dataset), share, derive_seed(seed, self.name, share), repeat
                )

    def answered(self, dataset: Network, visible: Network, examples: Examples) -> Split[Network]:
        rows = visible.positions_in(dataset)
        tested, trained = rows[examples.actors[:, 0]], rows[known_labels(visible).actors]
        answers = replace(examples, truth=known_labels(dataset).of(tested), groups=tested)
        share = len(trained) / len(known_labels(dataset).actors)
        nearest = min(self.settings.shares, key=lambda listed: abs(listed - share))
        return Split(visible, answers, setting=labelled_setting(nearest), trained=trained)

    def measure(self, split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
        """With two classes, precision, recall, F1 and average precision are those of the rarer one."""
        truth, known = split.examples.answers, known_labels(split.visible)
        metrics = strict_metrics(truth, scores, known.per_actor, weights)
        if known.exclusive:
            metrics["accuracy"] = metrics["micro_f1"]
            del metrics["precision"], metrics["recall"]
        if known.two_classes and truth.shape[1] == 2:
            return metrics | label_metrics(truth, scores, 1, weights, [known.rarest])[0]
        return metrics | mean_auc(truth, scores, weights)

    def predict(self, dataset: Network, model: Model, actors: np.ndarray | None, top: int) -> pd.DataFrame:
        """`node`, `label`, `probability`, `reason`: the `top` labels of each unlabelled actor, best first."""
        network, unlabelled = self.prepared(dataset), unlabelled_actors(dataset)
        asked = unlabelled if actors is None else np.intersect1d(actors, unlabelled, assume_unique=True)
        parts = []
        for examples in _in_blocks(network, asked):
            scores = model.score(network, examples)
            best = np.argsort(-scores, axis=1, kind="stable")[:, :top]
            parts.append(_listing(network, model, examples, best, np.take_along_axis(scores, best, axis=1)))
        return pd.concat(parts, ignore_index=True)

    def companions(self, dataset: Network, model: Model, top: int) -> Tables:
        network, seed = self.prepared(dataset), self.dimensions.seed
        actors, gains = most_informative(
            spectrum_of(without_labels(network), seed),
            known_labels(network).actors,
            unlabelled_actors(network),
            self.settings.label_next,
            derive_rng(seed, "next"),
        )
        return {
            "candidates": _likeliest_members(network, model, self.settings.candidates),
            "label_next": pd.DataFrame({"node": network.ids.take(actors), "gain": gains}),
        }


def _in_blocks(network: Network, actors: np.ndarray) -> list[Examples]:
    names = known_labels(network).names
    pieces = blocks(len(actors), CELLS_AT_ONCE // len(names) + 1) or [slice(0)]
    return [Examples(actors[piece, None], names) for piece in pieces]


def _listing(
    network: Network, model: Model, examples: Examples, labels: np.ndarray, probabilities: np.ndarray
) -> pd.DataFrame:
    """A row for each example and each of its columns in `labels`, with a reason where that is affordable."""
    names = known_labels(network).names
    table = pd.DataFrame(
        {
            "node": network.ids.take(examples.actors.repeat(labels.shape[1])),
            "label": names.take(labels.ravel()),
            "probability": probabilities.ravel(),
        }
    )
    if network.n_sources * len(names) ** 2 <= MOST_EXPLAINING_WORK:
        with suppress(NotApplicable):
            why, rows = model.explain(network, examples), np.arange(len(labels)).repeat(labels.shape[1])
            listed = {reason: values[rows, labels.ravel()] for reason, values in why.contributions.items()}
            details = {reason: detail[rows] for reason, detail in why.details.items()}
            table["reason"] = Explanation(0, listed, details).sentences()
    return table


def _likeliest_members(network: Network, model: Model, count: int) -> pd.DataFrame:
    """`label`, `rank`, `node`, `probability`, `reason`: each label's `count` likeliest unlabelled actors."""
    n_labels = len(known_labels(network).names)
    actors, scores = np.empty((0, n_labels), int), np.empty((0, n_labels))
    for examples in _in_blocks(network, unlabelled_actors(network)):
        actors = np.vstack([actors, examples.actors.repeat(n_labels, axis=1)])
        scores = np.vstack([scores, model.score(network, examples)])
        best = np.argsort(-scores, axis=0, kind="stable")[:count]
        actors, scores = np.take_along_axis(actors, best, axis=0), np.take_along_axis(scores, best, axis=0)
    labels, ranks = np.indices(actors.T.shape).reshape(2, -1, 1)
    listed = Examples(actors.T.reshape(-1, 1), known_labels(network).names)
    table = _listing(network, model, listed, labels, scores.T)
    table.insert(0, "label", table.pop("label"))
    table.insert(1, "rank", ranks.ravel() + 1)
    return table


STUDY = BehaviorStudy
