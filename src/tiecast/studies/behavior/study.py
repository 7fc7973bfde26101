"""The behavior study: predict the labels of unlabelled actors from the network and the known labels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd

from tiecast.config.behavior import BehaviorSettings
from tiecast.errors import NotApplicable
from tiecast.models.base import Examples, Model
from tiecast.models.baselines import Majority
from tiecast.models.metrics import Metrics, Weights
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.randomness import derive_rng, derive_seed
from tiecast.studies.base import Split, Study, Tables, labelled_setting
from tiecast.studies.behavior.decisions import label_metrics, mean_auc, strict_metrics
from tiecast.studies.behavior.evidence import Evidence, omitted, without_giveaways
from tiecast.studies.behavior.labels import known_labels, stratified_split, unlabelled_actors, without_labels
from tiecast.studies.behavior.predictions import likeliest_labels_of, likeliest_members, most_informative
from tiecast.studies.behavior.socio_dim import SocioDim
from tiecast.studies.behavior.stacked import Stacked
from tiecast.studies.behavior.votes import RelationalNeighbour

TIES_ALONE, ATTRIBUTES_ALONE = "Ties alone", "Attributes alone"
FEWEST_LABELLED = 10
FEWEST_TO_VALIDATE = 20
FEWEST_TO_CHOOSE = 200
SELF_CALIBRATED = 500
"""From this many labelled actors, the stack's own weights calibrate it as well as a validation split would."""
REPEATS = 5
ENOUGH_ACTORS, ENOUGH_RARER = 1000, 500
FEWEST_FOR_ONE_ROUND = 300
"""With fewer labelled actors, the luck of one round of splits moves a score as much as the data does."""
LARGE_NETWORK_LINKS = 500_000
RARE = 0.2
"""Below this share, the rarer of two labels is judged by average precision in place of AUC."""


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
        """`Stacked` includes wvRN and EdgeCluster among its votes, so they compete only where it does not run."""
        listed: list[str] = [name for name in ("wvRN", "EdgeCluster") if name in self.settings.methods]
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
        network = self.prepared(dataset)
        for share in sorted(set(self.settings.shares)):
            for repeat in range(self.settings.repeats or _enough_repeats(network, share)):
                yield stratified_split(network, share, derive_seed(seed, self.name, share), repeat)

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
        return likeliest_labels_of(self.prepared(dataset), model, actors, top)

    def companions(self, dataset: Network, model: Model, top: int) -> Tables:
        network, seed = self.prepared(dataset), self.dimensions.seed
        actors, gains = most_informative(
            self.dimensions.spectrum(without_labels(network)),
            known_labels(network).actors,
            unlabelled_actors(network),
            self.settings.label_next,
            derive_rng(seed, "next"),
        )
        return {
            "candidates": likeliest_members(network, model, self.settings.candidates),
            "label_next": pd.DataFrame({"node": network.ids.take(actors), "gain": gains}),
        }


def _enough_repeats(network: Network, share: float) -> int:
    """Splits are repeated until their smaller sides hold enough actors in all, and enough of the rarer labels."""
    known = known_labels(network)
    if len(network.links) > LARGE_NETWORK_LINKS:
        return 1
    if len(known.actors) < FEWEST_FOR_ONE_ROUND:
        return 2 * REPEATS
    rarer = max(known.matrix.nnz - known.counts.max(), 1)
    rounds = max(ENOUGH_ACTORS / len(known.actors), ENOUGH_RARER / rarer)
    return min(REPEATS, ceil(rounds / min(share, 1 - share)))


STUDY = BehaviorStudy
