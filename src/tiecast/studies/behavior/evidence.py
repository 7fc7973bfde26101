"""Which of a network's attributes, items and layers a model learns from, and which it must not."""

from dataclasses import dataclass, replace
from typing import Self
from weakref import WeakSet

import numpy as np
import pandas as pd

from tiecast.dimensions.store import DimensionStore
from tiecast.errors import InputError
from tiecast.features.actor_profiles import is_quantity, items_held
from tiecast.features.actor_ties import Layer, commonest_first, layers_of
from tiecast.io.giveaways import MOST_ERRORS_LEFT, gives_away
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData
from tiecast.studies.behavior.labels import KnownLabels, known_labels, unlabelled_actors, without_labels

MOST_ITEM_KINDS = 6
FEWEST_MEMBERS = 10
"""A label with fewer actors may follow from an attribute by luck."""
MOST_LABELS_EXAMINED = 3
SUSPICIOUS_GAP = 0.4
"""A gap between the mean ranks, from 0 to 1, of a label's actors and the others. A copy of the label has 0.5."""
LUCK = 1e-6
LEAST_COVERAGE = 0.25
"""How often the unlabelled actors must have an attribute, against how often the labelled ones do."""

_examined: WeakSet[Network] = WeakSet()


@dataclass(frozen=True)
class Evidence(PlainData):
    """What a model uses. Whatever else a later network has is ignored.

    Attributes:
        store: gives the EdgeCluster dimensions, and holds the run's seed.
        ties: whether the ties are used at all.
        items: kinds of item.
    """

    store: DimensionStore
    ties: bool = True
    layers: tuple[Layer, ...] = ()
    attributes: tuple[str, ...] = ()
    items: tuple[str, ...] = ()

    @classmethod
    def of(cls, network: Network, store: DimensionStore) -> Self:
        attributes, items, _ = _usable(network)
        return cls(store, True, _layers(without_labels(network)), attributes, items)

    @property
    def has_profiles(self) -> bool:
        return bool(self.attributes or self.items)

    def ties_alone(self) -> Self:
        return replace(self, attributes=(), items=())

    def attributes_alone(self) -> Self:
        return replace(self, ties=False, layers=())


_layers = per_object(layers_of)


@per_object
def require(network: Network, evidence: Evidence) -> None:
    lacking = [
        *(f"the attribute {name}" for name in evidence.attributes if not _has_attribute(network, name)),
        *(
            f"items of the kind “{kind}”"
            for kind in evidence.items
            if not (network.items["kind"] == kind).any()
        ),
        *(layer.name for layer in evidence.layers if not layer.is_in(network)),
    ]
    if lacking:
        raise InputError(
            f"The model learned from {_listed(lacking)}, which this network lacks or which gives its labels "
            "away. Read the network as it was read for the fit, or fit again."
        )


def _has_attribute(network: Network, name: str) -> bool:
    return name in network.nodes and network.nodes[name].notna().any()


def without_giveaways(network: Network) -> Network:
    """The network without the attributes and items that copy a label, as the same object each time.

    The splits of a network that was examined are returned as they are.
    """
    return network if without_labels(network) in _examined else _cleared(network) or network


@per_object
def _cleared(network: Network) -> Network | None:
    attributes, items = _giveaways(network)
    cleared = None
    if attributes or items:
        copies = pd.MultiIndex.from_frame(network.items[["kind", "item"]]).isin(items or [("", "")])
        kept = network.items[~copies].reset_index(drop=True)
        cleared = replace(network, nodes=network.nodes.drop(columns=attributes), items=kept)
    _examined.add(without_labels(cleared or network))
    return cleared


def omitted(network: Network) -> list[tuple[str, str]]:
    """What the models leave out of this network, and why."""
    attributes, items = _giveaways(network)
    why = "The known labels follow from it almost without error, so it would make any method look perfect."
    rows = [(f"the attribute {name}", why) for name in attributes]
    if items:
        rows.append((f"the item{'s' * (len(items) > 1)} {_listed([item for _, item in items])}", why))
    return rows + _usable(without_giveaways(network))[2]


@per_object
def _giveaways(network: Network) -> tuple[list[str], list[tuple[str, str]]]:
    """The attributes, and the kinds and items, that are copies of a label."""
    known = known_labels(network)
    actors = known.training_actors(0)
    truth = known.of(actors)
    testable = truth[:, np.minimum(truth.sum(axis=0), (~truth).sum(axis=0)) >= FEWEST_MEMBERS]
    # `values @ contrasts` is, for each label, the mean value of its actors less the mean of the others.
    contrasts = (testable / testable.sum(axis=0) - ~testable / (~testable).sum(axis=0)).astype(np.float32)
    # Each distinct set of labels is a class.
    classes = np.unique(np.packbits(truth, axis=1), axis=0, return_inverse=True)[1]
    attributes = [
        str(name)
        for name, values in network.attributes.iloc[actors].reset_index(drop=True).items()
        if _tells_labels(values, classes, testable, contrasts)
    ]
    kinds = network.items["kind"].unique()
    return attributes, [(kind, item) for kind in sorted(kinds) for item in _copies(network, kind, known)]


def _tells_labels(values: pd.Series, classes: np.ndarray, truth: np.ndarray, contrasts: np.ndarray) -> bool:
    """Whether all labels or one follow from the values. Only those that stand out get the full, slower test."""
    if is_quantity(values):
        values = values.rank()
        gaps = np.abs(values.fillna(0).to_numpy(np.float32) @ contrasts) / max(values.count(), 1)
        suspects = np.argsort(-gaps)[: np.count_nonzero(gaps >= SUSPICIOUS_GAP)]
        if len(gaps) and not len(suspects):
            return False
    else:
        sums = pd.DataFrame(contrasts).groupby(values.to_numpy(), dropna=False).sum()
        suspects = np.argsort(-sums.abs().sum().to_numpy())
    return any(
        gives_away(values, each) for each in (classes, *truth.T[suspects[:MOST_LABELS_EXAMINED]].astype(int))
    )


def _copies(network: Network, kind: str, known: KnownLabels) -> list[str]:
    """The items that mark a label's actors, or all the others.

    Such an item was made from the label, and it seldom comes alone. So any other that occurs on only one side of
    that label, far beyond luck, goes with it.
    """
    held, names = items_held(without_labels(network), kind)
    held, total = held[known.actors].sign(), len(known.actors)
    holders, both = held.sum(axis=0), (held.T @ known.matrix[known.actors]).tocsc()
    found = np.zeros(len(names), bool)
    for label, members in enumerate(known.counts):
        inside, blind_errors = both[:, [label]].toarray()[:, 0], min(members, total - members)
        errors = holders + members - 2 * inside
        copies = np.minimum(errors, total - errors) <= MOST_ERRORS_LEFT * blind_errors
        if blind_errors >= FEWEST_MEMBERS and copies.any():
            share = np.select([inside == holders, inside == 0], [members / total, 1 - members / total], 1)
            found |= copies | (share**holders < LUCK)
    return [names[item] for item in np.flatnonzero(found)]


@per_object
def _usable(network: Network) -> tuple[tuple[str, ...], tuple[str, ...], list[tuple[str, str]]]:
    """The attributes and kinds of item to use, and the others with the reason for leaving each out."""
    labelled, unlabelled = known_labels(network).actors, unlabelled_actors(network)
    omissions: list[tuple[str, str]] = []

    def widely_known(what: str, present: np.ndarray) -> bool:
        usual = LEAST_COVERAGE * present[labelled].mean()
        if len(unlabelled) < FEWEST_MEMBERS or present[unlabelled].mean() >= usual:
            return True
        why = (
            f"It is known for {present[labelled].mean():.0%} of the labelled actors but "
            f"{present[unlabelled].mean():.0%} of the others, so a test with it would flatter the predictions. "
            "Give it for the others too."
        )
        omissions.append((what, why))
        return False

    attributes = tuple(
        str(name)
        for name, values in network.attributes.items()
        if _groups_actors(values) and widely_known(f"the attribute {name}", values.notna().to_numpy())
    )
    kinds = commonest_first(network.items["kind"])
    why = f"Only the {MOST_ITEM_KINDS} commonest kinds of item are used. Merge some kinds to bring it in."
    omissions += [(f"the kind of item “{kind}”", why) for kind in kinds[MOST_ITEM_KINDS:]]
    holders = {
        kind: items_held(without_labels(network), kind)[0].sum(axis=1) > 0 for kind in kinds[:MOST_ITEM_KINDS]
    }
    items = tuple(
        kind for kind in sorted(holders) if widely_known(f"the kind of item “{kind}”", holders[kind])
    )
    return attributes, items, omissions


def _groups_actors(values: pd.Series) -> bool:
    """A constant says nothing, and nor does a text that nobody shares, such as a name."""
    distinct = values.nunique(dropna=False)
    return distinct > 1 and (is_quantity(values) or distinct < len(values))


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 5 else f"{', '.join(names[:4])} and {len(names) - 4:,} more"
