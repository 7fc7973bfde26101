"""Keep from models of links whatever may have been computed from the links themselves.

A column such as Gephi's `modularity_class` has no date, but it was worked out on the final network. It would
carry the links that a test hides back into that test.
"""

from dataclasses import replace

import pandas as pd

from tiecast.network.network import Network

PLACES = ("town", "city", "place", "location", "region", "state", "country")
"""The attributes that say where an actor is, the finest first."""
FIXED_ATTRIBUTES = ("gender", "sex", "age", *PLACES)
FIXED_PAIR_COLUMNS = ("source", "target", "distance")


def unfixed(network: Network) -> dict[str, list[str]]:
    """The names that models of links may not use, under "attribute", "pair column" and "relation"."""
    undated = {
        "attribute": (network.attributes.columns, FIXED_ATTRIBUTES),
        "pair column": (network.pairs.columns, FIXED_PAIR_COLUMNS),
        "relation": (network.relations["relation"][_undated(network.relations)].unique(), ()),
    }
    fixed = {name.casefold() for name in network.fixed}
    return {
        kind: [name for name in names if name.casefold() not in fixed and name.casefold() not in usual]
        for kind, (names, usual) in undated.items()
    }


def fixed_only(network: Network) -> Network:
    """Without what `unfixed` names; the same object if there is nothing to leave out."""
    names, relations = unfixed(network), network.relations
    if not any(names.values()):
        return network
    suspect = _undated(relations) & relations["relation"].isin(names["relation"])
    return replace(
        network,
        nodes=network.nodes.drop(columns=names["attribute"]),
        pairs=network.pairs.drop(columns=names["pair column"]),
        relations=relations[~suspect].reset_index(drop=True),
    )


def unfixed_omissions(network: Network) -> list[tuple[str, str]]:
    """What `fixed_only` leaves out and how to bring it in, as rows of a study's table `skipped`."""
    rows = []
    for kind, names in unfixed(network).items():
        if names:
            few = len(names) <= 8
            listed = ", ".join(names) if few else f"{', '.join(names[:5])} and {len(names) - 5:,} more"
            rows.append(
                (
                    f"the {kind}{'s' * (len(names) > 1)} {listed}",
                    "Without a date, it may have been computed from the links that are to be predicted. If it "
                    f"was not, bring it in with --fixed {','.join(names) if few else 'all'}.",
                )
            )
    return rows


def _undated(relations: pd.DataFrame) -> pd.Series:
    return relations["time"].isna() if "time" in relations else pd.Series(True, index=relations.index)
