"""Each kind of evidence, planted where nothing else tells the labels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score

import tiecast
from tiecast.dimensions.store import DimensionStore
from tiecast.network.build import build_network
from tiecast.studies.behavior.evidence import Evidence
from tiecast.studies.behavior.labels import KnownLabels
from tiecast.studies.behavior.stacked import voters_for

N, KNOWN = 400, 260
ACTORS = np.arange(N)
CLASSES = (np.random.default_rng(99).random(N) < 0.4).astype(int)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def ties(rng, alike=0.5, count=1600, classes=CLASSES, **columns):
    """Ties of which the share `alike` join two actors of one class."""
    ends = rng.integers(N, size=(20 * count, 2))
    same = classes[ends[:, 0]] == classes[ends[:, 1]]
    ends = ends[rng.random(len(ends)) < np.where(same, alike, 1 - alike)][:count]
    return pd.DataFrame({"source": ends[:, 0], "target": ends[:, 1], **columns})


def network_of(events, attributes=None, classes=CLASSES, known=ACTORS[:KNOWN], **tables):
    labels = pd.DataFrame({"node": known, "label": classes[known].astype(str)})
    nodes = pd.DataFrame({"node": ACTORS, **(attributes or {})})
    return build_network(events, nodes=nodes, labels=labels, **{"directed": False} | tables)


def queries(actors=ACTORS[KNOWN:]):
    return pd.DataFrame({"node": actors, "label": "1"})


def auc(network, classes=CLASSES, actors=ACTORS[KNOWN:]):
    scores = tiecast.fit(network, "behavior").score(network, queries(actors))
    return roc_auc_score(classes[actors], scores["probability"])


def hint(rng, slips=0.12):
    return CLASSES ^ (rng.random(N) < slips)


def words(rng, classes=CLASSES):
    """Twelve of 200 words each, from a vocabulary that leans with the class."""
    chosen = rng.integers(140, size=(N, 12)) + 60 * classes[:, None]
    return pd.DataFrame({"node": ACTORS.repeat(12), "item": chosen.ravel().astype(str)})


ATTRIBUTES = {
    "number": lambda rng: {"x": CLASSES + rng.normal(0, 0.5, N)},
    "number above 1e38": lambda rng: {"x": np.exp(200 + 30 * (CLASSES + rng.normal(0, 0.5, N)))},
    "middle of a range": lambda rng: {"x": rng.normal(np.where(hint(rng), 0, rng.choice([-5, 5], N)))},
    "category": lambda rng: {"x": pd.Series(2 * rng.integers(8, size=N) + hint(rng)).map("town {}".format)},
    "missing or not": lambda rng: {"x": np.where(hint(rng), np.nan, rng.random(N))},
    "date": lambda rng: {"x": pd.to_datetime(1000 * CLASSES + rng.normal(0, 500, N), unit="D")},
    "two in combination": lambda rng: {"x": (x := rng.integers(2, size=N)), "y": x ^ hint(rng, 0.05)},
    "wide and sparse": lambda rng: dict(pd.crosstab(*words(rng).to_numpy().T).add_prefix("word ").items()),
}


@pytest.mark.parametrize("kind", ATTRIBUTES)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_attribute_is_used(kind, rng):
    assert auc(network_of(ties(rng), ATTRIBUTES[kind](rng) | {"name": ACTORS.astype(str), "one": 1})) > 0.8


def either(rng, column, telling, other):
    """Ties within the classes and as many across them, which only `column` tells apart."""
    return pd.concat([ties(rng, 0.9, **{column: telling}), ties(rng, 0.1, **{column: other})])


def sent_by_class(rng):
    events = ties(rng)
    turned = (CLASSES[events["source"]] < CLASSES[events["target"]]) & (rng.random(len(events)) < 0.8)
    events.loc[turned] = events.loc[turned].to_numpy()[:, ::-1]
    return network_of(events, directed=True)


def clubs(rng):
    chosen = (rng.integers(30, size=(N, 6)) + 14 * CLASSES[:, None]).ravel()
    return network_of(
        pd.DataFrame({"source": ACTORS.repeat(6), "target": chosen}), two_mode=True, directed=True
    )


def followers_of_favourites(rng):
    """Each class has its favourites, whose own labels say nothing."""
    targets = (rng.integers(70, size=(N, 6)) + 30 * CLASSES[:, None]).ravel()
    return network_of(pd.DataFrame({"source": ACTORS.repeat(6), "target": targets}))


NETWORKS = {
    "items": lambda rng: network_of(ties(rng), items=words(rng)),
    "opposites attract": lambda rng: network_of(ties(rng, 0.15)),
    "who the neighbours are": followers_of_favourites,
    "direction": sent_by_class,
    "weight": lambda rng: network_of(either(rng, "weight", 1e39, 1.0)),
    "time": lambda rng: network_of(either(rng, "time", 2.0, 1.0)),
    "kind": lambda rng: network_of(either(rng, "kind", "call", "mail")),
    "sign": lambda rng: network_of(either(rng, "label", "friend", "foe"), positive="friend", signed=True),
    "relation": lambda rng: network_of(ties(rng), relations=ties(rng, 0.85, relation="kin")),
    "two modes": clubs,
}


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_kind_of_tie_or_item_is_used(kind, rng):
    assert auc(NETWORKS[kind](rng)) > 0.85


def test_the_neighbours_attributes_are_used(rng):
    events, wealth = ties(rng), rng.normal(size=N)
    around = np.bincount(events["source"], wealth[events["target"]], N)
    classes = (around + np.bincount(events["target"], wealth[events["source"]], N) > 0).astype(int)
    assert auc(network_of(events, {"wealth": wealth}, classes), classes) > 0.9


def test_only_the_first_of_two_modes_gets_predictions(rng):
    network = clubs(rng)
    tables = tiecast.predict_behavior(network, repeats=1, label_next_repeats=0).tables
    assert len(tables["predictions"]) == 2 * (N - KNOWN)
    for name in ("predictions", "candidates", "label_next"):
        assert set(tables[name]["node"].astype(int)) <= set(ACTORS[KNOWN:])


@pytest.mark.parametrize("first_isolated", [KNOWN, KNOWN - 60])
def test_actors_without_ties_are_told_by_their_profiles(first_isolated, rng):
    events = ties(rng, 0.99, 6000)
    events = events[(events < first_isolated).all(axis=1)]
    network = network_of(events, {"x": CLASSES + rng.normal(0, 0.4, N)})
    probabilities = tiecast.fit(network, "behavior").score(network, queries())["probability"]
    assert np.mean((probabilities - CLASSES[KNOWN:]) ** 2) < 0.11


def test_useless_attributes_cost_next_to_nothing(rng):
    events = ties(rng, 0.7)
    junk = {f"x{number}": rng.normal(size=N) for number in range(20)}
    cluttered = network_of(events, junk, items=words(rng, 0 * CLASSES))
    assert auc(cluttered) > auc(network_of(events)) - 0.02


def test_a_run_says_whether_the_ties_matter(rng):
    network = network_of(ties(rng), ATTRIBUTES["number"](rng))
    metrics = tiecast.predict_behavior(network, repeats=1, shares=(0.5,), label_next_repeats=0).metrics
    found = metrics.query("metric == 'auc'").set_index("method")["value"]
    assert found["Ties alone"] < 0.62
    assert min(found["Attributes alone"], found["Selected"]) > 0.85


def test_rates_collected_by_quota_move_towards_the_populations(rng, monkeypatch):
    classes = (ACTORS % 6 == 0).astype(int)
    known = np.concatenate([ACTORS[classes == each][:25] for each in (0, 1)])
    network = network_of(ties(rng, classes=classes), {"x": classes + rng.normal(0, 0.5, N)}, classes, known)
    others = np.setdiff1d(ACTORS, known)
    adjusted = tiecast.fit(network, "behavior").score(network, queries(others))["probability"].mean()
    monkeypatch.setattr("tiecast.studies.behavior.stacked.QUOTA_SPREAD", 0)
    as_collected = tiecast.fit(network, "behavior").score(network, queries(others))["probability"].mean()
    assert classes[others].mean() < adjusted < as_collected - 0.03


@pytest.mark.parametrize("n_known", [80, KNOWN])
def test_no_voter_hears_an_actors_own_label(n_known, rng, monkeypatch):
    # The folds and the rates are held still, since they follow the labels without telling any.
    monkeypatch.setattr(KnownLabels, "folds", lambda self, actors: actors % 4)
    monkeypatch.setattr(KnownLabels, "rates", np.float32([0.6, 0.4]))
    events, attributes, items = ties(rng, 0.7), ATTRIBUTES["number"](rng), words(rng)
    before, after = (
        network_of(events, attributes, classes, ACTORS[:n_known], items=items)
        for classes in (CLASSES, CLASSES ^ (ACTORS == 0))
    )
    everyone = np.arange(N)
    for voter in voters_for(before, Evidence.of(before, DimensionStore())):
        poll = voter.poll(before)
        change = np.abs(poll.voter.poll(after).votes(everyone) - poll.votes(everyone))
        assert change[0].max() < 1e-3 * change.max(), poll.name


def test_an_explanation_names_the_attribute_and_adds_up(rng):
    network = network_of(ties(rng), {"smokes": np.where(hint(rng), "yes", "no"), "age": rng.normal(40, 9, N)})
    model, asked = tiecast.fit(network, "behavior"), queries(ACTORS[KNOWN - 5 : KNOWN + 15])
    why = model.explain(network, asked).groupby("node")
    assert why["contribution"].sum().to_numpy() == pytest.approx(
        logit(model.score(network, asked)["probability"]), abs=1e-4
    )
    assert set(why.nth(1)["reason"]) == {"its attribute smokes"}
    assert set(why.nth(1)["detail"]) == {"smokes is yes", "smokes is no"}
    assert {"age", "smokes: yes", "degree"} <= set(model.features(network, asked))


@pytest.mark.parametrize(
    "copy",
    [
        lambda classes: np.array(["red", "green", "blue"])[classes],
        lambda classes: np.array([7, 1e40, 3])[classes],
        lambda classes: classes == 1,
        lambda classes: np.where(classes == 2, ACTORS, np.nan),
        lambda classes: classes + ACTORS / N,
    ],
    ids=["text", "code", "one class", "missing", "thresholds"],
)
def test_an_attribute_that_gives_the_label_away_is_removed_and_named(copy, rng):
    classes = rng.integers(3, size=N)
    network = network_of(ties(rng), {"leak": copy(classes), "fair": classes + rng.normal(0, 3, N)}, classes)
    model = tiecast.fit(network, "behavior")
    assert [what for what, _ in model.omissions] == ["the attribute leak"]
    best = model.predict(network, top=1)
    assert np.mean(best["label"].astype(int) == classes[best["node"].astype(int)]) < 0.55


def test_an_item_that_gives_the_label_away_is_removed_and_named(rng):
    badges = pd.DataFrame({"node": ACTORS[CLASSES == 1], "item": "badge"})
    badges = pd.concat([badges, badges.assign(item=np.where(badges["node"] % 2, "gold", "silver"))])
    network = network_of(ties(rng), items=pd.concat([words(rng, 0 * CLASSES), badges]))
    result = tiecast.predict_behavior(network, repeats=1, label_next_repeats=0)
    assert "the items badge, gold, silver" in set(result.tables["skipped"]["what"])
    assert result.metrics.query("metric == 'auc'")["value"].max() < 0.7


def test_an_attribute_that_only_the_labelled_have_does_not_flatter_the_test(rng):
    answers = np.where(ACTORS < KNOWN, CLASSES + rng.normal(0, 0.5, N), np.nan)
    result = tiecast.predict_behavior(
        network_of(ties(rng), {"survey": answers}), repeats=1, label_next_repeats=0
    )
    assert "the attribute survey" in set(result.tables["skipped"]["what"])
    assert result.metrics.query("metric == 'auc'")["value"].max() < 0.7


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_model_answers_for_a_network_with_next_to_nothing(rng):
    towns = ATTRIBUTES["category"](rng)
    model = tiecast.fit(network_of(ties(rng, 0.8), towns, items=words(rng)), "behavior")
    one_item, loop = pd.DataFrame({"node": [9], "item": "x"}), pd.DataFrame({"source": [0], "target": [0]})
    for events in (ties(rng, count=3), loop):
        bare = network_of(events, {"x": ACTORS.astype(str)}, ACTORS % 2, ACTORS[:3], items=one_item)
        assert model.predict(bare)["probability"].between(0.01, 0.99).all()


def test_a_later_network_must_have_what_the_model_used_and_may_have_more(rng):
    tables = {"items": words(rng), "relations": ties(rng, relation="kin")}
    network = network_of(ties(rng, weight=rng.random(1600)), ATTRIBUTES["number"](rng), **tables)
    model = tiecast.fit(network, "behavior")
    richer = replace(network, nodes=network.nodes.assign(z=rng.random(N)))
    assert model.predict(richer).equals(model.predict(network))
    for lacking, changes in {
        "attribute x": {"nodes": network.nodes[["node"]]},
        "items of the kind “item”": {"items": network.items.head(0)},
        "relation “kin”": {"relations": network.relations.head(0)},
        "heavy ties": {"events": network.events.drop(columns="weight")},
    }.items():
        with pytest.raises(tiecast.InputError, match=lacking):
            model.predict(replace(network, **changes))
