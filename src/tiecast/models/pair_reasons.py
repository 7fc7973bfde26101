"""The features of a pair gathered into reasons that a person can read, each with what is true of the pair."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.features.activity import NEVER, age_codes, age_levels
from tiecast.features.items import holdings_of
from tiecast.features.pairs import Columns, PairFeatures
from tiecast.features.profile_features import attributes_of
from tiecast.features.relations import layers_of
from tiecast.features.similarity import tastes_of
from tiecast.graph.pair_features import structure_of
from tiecast.models.base import Examples, Explanation
from tiecast.models.blend import Blend
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

LATELY = 0.1
"""A link is recent while it is among this share of the newest."""
ALIGNED = 0.5
COMMON, REVERSE, FORMER = "common neighbours", "reverse link", "former link"
PATHS, CIRCLES, PEERS, TOGETHER = "longer paths", "shared social circles", "similar sources", "co-occurrence"
STRUCTURAL_REASONS = {
    r"^reverse_link": REVERSE,
    r"^former_link": FORMER,
    r"common_|resource_allocation|jaccard|adamic_adar|_overlap$|^walk_(cosine_)?2$": COMMON,
    r"^walk_|^steps$|^connected$|distance$|local_path": PATHS,
    r"alignment|expected_tie|low_rank|^dimension_": CIRCLES,
    r"^peer_": PEERS,
    r"co_occurrence": TOGETHER,
    r"^source_(current|latest|recent|lasting|idle|tenure)": "source's activity",
    r"^target_(current|latest|recent|lasting|idle|tenure)": "target's activity",
    r"^source_": "source's ties",
    r"^target_": "target's ties",
    r"preferential_attachment": "both actors' numbers of ties",
    r"tenure_gap": "time of joining",
}
ITEM_FEATURES = (
    "shared",
    "cosine",
    "rarity",
    "usage_cosine",
    "weighted_cosine",
    "smoothed_cosine",
    "peer_votes",
)


@per_object
def reasons_of(network: Network) -> Callable[[str], str]:
    """The reason that each feature belongs to. The user's own names come first, whatever they resemble."""
    named = {feature: f"attribute {attribute.name}" for feature, attribute in attributes_of(network).items()}
    named |= {f"pair_{name}": f"pair's {name}" for name in network.pairs.columns}
    named |= {f"attribute_{feature}": "all attributes" for feature in ITEM_FEATURES}
    for kind in holdings_of(network):
        features = (
            f"source_{kind}_count",
            f"target_{kind}_count",
            *(f"{kind}_{name}" for name in ITEM_FEATURES),
        )
        named |= dict.fromkeys(features, f"{kind} items")

    @cache
    def reason(feature: str) -> str:
        if feature in named:
            return named[feature]
        if ":" in feature:
            return f"ties of {feature.rpartition(':')[0]}"
        return next(
            (found for form, found in STRUCTURAL_REASONS.items() if re.search(form, feature)), "other"
        )

    return reason


def explained(blend: Blend, inputs: PairFeatures, network: Network, examples: Examples) -> Explanation:
    """The blend's margins by reason. "Source" and "target" are the pair's ends as it was asked."""
    pairs, columns = examples.pairs, inputs.of(network, examples)
    why = blend.explain(columns, reasons_of(network))
    parts, turned = dict(why.contributions), inputs.ends(network, pairs)[:, 0] != pairs[:, 0]
    for own in [reason for reason in parts if reason.startswith("source's")]:
        other = own.replace("source", "target")
        parts[own], parts[other] = np.where(turned, [parts[other], parts[own]], [parts[own], parts[other]])
    details = _structural_details(network, pairs, columns) | _profile_details(network, pairs, columns)
    between = {COMMON: (network.skeleton, network.skeleton)}
    if network.two_mode:
        peers = tastes_of(network).peers
        between = {PEERS: (peers, network.skeleton), TOGETHER: (network.skeleton, peers)}
    for layer in layers_of(network):
        details[f"ties of {layer.name}"] = _layer_detail(layer.name, layer.features(pairs))
        between[f"ties of {layer.name}"] = layer.skeleton, layer.incoming
    neighbours = {reason: partial(_between, network, *ends, pairs) for reason, ends in between.items()}
    return Explanation(why.baseline, parts, details, neighbours)


def _between(
    network: Network, first: sparse.csr_array, second: sparse.csr_array, pairs: np.ndarray, row: int, _: int
) -> np.ndarray:
    """The actors in the source's row of `first` and the target's of `second`, the least linked first."""
    one, other = (
        matrix.indices[matrix.indptr[actor] : matrix.indptr[actor + 1]]
        for matrix, actor in zip((first, second), pairs[row], strict=True)
    )
    shared = np.intersect1d(one, other)
    return shared[np.argsort(structure_of(network).degree[shared], kind="stable")]


def _worded(values: np.ndarray, words: Callable[[float], str]) -> pd.Categorical:
    """Each distinct value is put into words once. NaN gets no detail."""
    codes, distinct = pd.factorize(values)
    texts = [words(value) for value in distinct.tolist()]
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    codes = np.array([*map(places.__getitem__, texts), -1])[codes]
    return pd.Categorical.from_codes(codes, dtype=_categories(tuple(places)), validate=False)


@lru_cache(maxsize=256)
def _categories(texts: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(texts, dtype=object))


def _counted(counts: np.ndarray, sentence: str) -> pd.Categorical:
    """`sentence` has `{}` for the number, and `{s}` for the plural's ending."""
    return _worded(
        counts, lambda count: sentence.format(f"{count:,.0f}" if count else "no", s="s" * (count != 1))
    )


def _either(flags: np.ndarray, yes: str, no: str) -> pd.Categorical:
    return _worded(flags, lambda flag: yes if flag else no)


@per_object
def _recent_links(network: Network) -> np.ndarray:
    recent = (age_levels(network) < LATELY)[age_codes(network, network.links["first"])]
    ends = [network.links[end].to_numpy()[recent] for end in ("source", "target")]
    return np.bincount(np.concatenate(ends), minlength=network.n_actors)


def _structural_details(network: Network, pairs: np.ndarray, columns: Columns) -> dict[str, pd.Categorical]:
    degrees, details = structure_of(network).degree[pairs.T], {}
    for end, actors, degree in zip(("source", "target"), pairs.T, degrees, strict=True):
        details[f"{end}'s ties"] = _counted(degree, f"the {end} has {{}} neighbour{{s}}")
        if network.timed:
            recent = _recent_links(network)[actors]
            details[f"{end}'s activity"] = _counted(recent, f"the {end} has {{}} recent link{{s}}")
    if "common_neighbors" in columns:
        details[COMMON] = _counted(columns["common_neighbors"], "{} common neighbour{s}")
    if "reverse_link" in columns:
        back = structure_of(network).features(pairs, ["reverse_link"])["reverse_link"]
        details[REVERSE] = _worded(2 * back + columns["reverse_link"], _reverse_words)
    if "former_link_age" in columns:
        former = columns["former_link_age"] < NEVER
        details[FORMER] = _either(former, "they were linked before", "they were never linked")
    if "steps" in columns:
        walked = np.any([values > 0 for name, values in columns.items() if name.startswith("walk_")], axis=0)
        # Between actors who are tied one way, a walk can go back and forth, and is then no path.
        steps = np.where(walked & (columns.get("reverse_link", 0) == 0), columns["steps"], np.nan)
        details[PATHS] = _worded(steps, _path_words)
    if "fine_alignment" in columns:
        aligned = np.max([values for name, values in columns.items() if name.endswith("_alignment")], axis=0)
        details[CIRCLES] = _either(
            aligned > ALIGNED, "they move in the same circles", "their positions in the whole network"
        )
    if "peer_votes" in columns:
        voted, together = (
            columns["peer_votes"] > 0,
            columns["co_occurrence"] + columns["onward_co_occurrence"] > 0,
        )
        details[PEERS] = _either(
            voted, "similar sources link to the target", "no similar source links to the target"
        )
        details[TOGETHER] = _either(
            together,
            "the target goes with others of the source's",
            "the target goes with none of the source's",
        )
    if "tenure_gap" in columns:
        together = columns["tenure_gap"] < LATELY
        details["time of joining"] = _either(
            together, "they joined at about the same time", "they joined far apart"
        )
    return details


def _path_words(steps: float) -> str:
    return "longer paths join them too" if steps == 2 else f"a path of {steps:.0f} steps joins them"


def _reverse_words(code: float) -> str:
    """Where a pair has no order, the link that the model saw may be the source's own."""
    if code >= 2:
        return "the target already links to the source"
    return "the source already links to the target" if code else "the target does not link to the source"


def _profile_details(network: Network, pairs: np.ndarray, columns: Columns) -> dict[str, pd.Categorical]:
    details = {}
    for kind in holdings_of(network):
        if f"{kind}_shared" in columns:
            details[f"{kind} items"] = _worded(columns[f"{kind}_shared"], partial(_item_words, kind))
    for feature, (name, _, is_category) in attributes_of(network).items():
        if feature in columns and is_category:
            details[f"attribute {name}"] = _either(columns[feature], f"same {name}", f"different {name}")
        elif feature in columns:
            details[f"attribute {name}"] = _worded(columns[feature], partial(_gap_words, name))
    return details


def _item_words(kind: str, count: float) -> str:
    if not count:
        return f"the {kind} items around them, though they share none"
    return f"{count:,.0f} shared {kind} item{'s' * (count > 1)}"


def _gap_words(name: str, gap: float) -> str:
    return f"{name} differs by {gap:.3g}" if gap else f"same {name}"


def _layer_detail(name: str, columns: Columns) -> pd.Categorical:
    """A direct tie says most, and otherwise the paths through the layer."""
    paths = columns.get(f"{name}:paths")
    if paths is None:
        return _counted(columns[f"{name}:target_degree"], "the target has {} partner{s} in " + _literal(name))
    tied = sum(columns.get(f"{name}:{tie}", 0) for tie in ("tie", "reverse_tie")) > 0
    return _worded(
        np.where(tied, -1, paths),
        lambda count: (
            f"they are tied in {name}"
            if count < 0
            else f"{count:,.0f} of the source's partners in {name} link{'s' * (count == 1)} to the target"
        ),
    )


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
