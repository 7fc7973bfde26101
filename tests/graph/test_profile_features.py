import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tiecast.features.profile_features import profile_features
from tiecast.network.build import build_network
from tiecast.papers.links.profile_null import shuffled_holdings

ITEMS = [
    *[("a", item, "group", None) for item in ("x", "y", "z")],
    *[("b", item, "group", None) for item in ("x", "y", "y")],
    ("c", "x", "group", None),
    *[("a", "sea", "tag", 3), ("a", "war", "tag", 4), ("b", "sea", "tag", 1)],
]
NETWORK = build_network(
    pd.DataFrame({"source": ["a", "c"], "target": ["b", "d"]}),
    nodes=pd.DataFrame(
        {
            "node": list("abcd"),
            "town": ["Ayr", "Ayr", None, None],
            "gender": [1, 3, 1, 1],
            "age": [20, 27, None, 30],
        }
    ),
    items=pd.DataFrame(ITEMS, columns=["node", "item", "kind", "weight"]),
    pairs=pd.DataFrame({"source": ["b"], "target": ["a"], "distance": [2.5]}),
)


def test_a_pair_is_compared_on_every_kind_and_attribute():
    assert profile_features(NETWORK, [(0, 1)]).iloc[0].to_dict() == pytest.approx(
        {
            "group_shared": 2,
            "group_cosine": 2 / 6**0.5,
            "group_rarity": 1 / 3 + 1 / 2,
            "group_usage_cosine": 3 / 15**0.5,
            "tag_shared": 1,
            "tag_cosine": 1 / 2**0.5,
            "tag_rarity": 1 / 2,
            "tag_usage_cosine": 3 / 5,
            "same_town": 1,
            "same_gender": 0,
            "age_difference": 7,
            "pair_distance": 2.5,
        }
    )


def test_what_is_missing_is_not_equal():
    row = profile_features(NETWORK, [(2, 3)]).iloc[0]
    assert row[["same_town", "age_difference", "tag_cosine", "group_cosine", "pair_distance"]].isna().all()
    assert row["same_gender"] == 1


def test_the_null_model_keeps_both_margins_and_erases_taste():
    rng = np.random.default_rng(0)
    held = (rng.random((200, 40)) < 0.3) & (np.arange(200)[:, None] % 2 == np.arange(40) % 2)
    null = shuffled_holdings(sparse.csr_array(held), rng).toarray()
    assert null.max() == 1
    assert (null.sum(axis=0) == held.sum(axis=0)).all() and (null.sum(axis=1) == held.sum(axis=1)).all()
    assert null[::2, ::2].sum() / null[::2].sum() == pytest.approx(0.5, abs=0.06)
