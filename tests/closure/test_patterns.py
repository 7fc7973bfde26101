import numpy as np
import pandas as pd
import pytest

from tiecast.config.closure import ClosureSettings
from tiecast.errors import InputError, NotApplicable
from tiecast.evaluation.intervals import wilson_interval
from tiecast.papers.closure.observations import observations
from tiecast.papers.closure.rates import clustered_rates

# x → m ← y closes and z, m's newest neighbour, stays apart.
STAR = [("x", "m", 1), ("y", "m", 2), ("m", "z", 3), ("y", "x", 4)]


def table(name, network, **settings):
    return observations(ClosureSettings(**{"observed_intervals": 1, **settings}), seed=0)[name](network)


def counts(rates):
    return {row.pattern: (row.closed_triads, row.open_triads) for row in rates.itertuples()}


def test_shapes_orders_and_transitions(timed_network):
    network = timed_network(STAR)
    assert counts(table("closure_by_shape", network)) == {"021U": (1, 1), "021C": (0, 2)}
    assert counts(table("closure_by_order", network)) == {"A→B, then B←C": (1, 1), "A→B, then B→C": (0, 2)}
    (row,) = table("transitions", network).itertuples()
    assert (row.open_shape, row.closed_shape, row.value) == ("021U", "030T", 1)


def test_demography_is_read_as_people_write_it(timed_network):
    nodes = pd.DataFrame(
        {
            "node": list("mxyz"),
            "gender": ["F", " Male", "woman", None],
            "town": ["Oslo", "Rome", "rome ", "Oslo"],
        }
    )
    network = timed_network(STAR, nodes=nodes)
    assert counts(table("closure_by_gender", network)) == {"100": (1, 1)}
    assert counts(table("closure_by_place", network)) == {"A, C": (1, 1), "B, C": (0, 2)}
    with pytest.raises(InputError, match="gender, town"):
        table("closure_by_place", network, place="office")


def test_numbers_are_not_guessed_to_be_genders(timed_network):
    network = timed_network(STAR, nodes=pd.DataFrame({"node": list("mxyz"), "gender": [1, 2, 1, 2]}))
    with pytest.raises(NotApplicable, match="female and male"):
        table("closure_by_gender", network)


def test_roles_follow_the_order_of_the_ties(timed_network):
    rates = table("closure_by_role", timed_network(STAR)).query("role == 'leaders'")
    assert counts(rates) == {"000": (1, 1), "001": (0, 2), "0XX": (1, 3), "X0X": (1, 3)}


def test_cliques_obey_a_square_law(timed_network):
    sizes = (20, 30, 45, 70, 100)
    rows = [(f"{n}-{u}", f"{n}-{v}", 1) for n in sizes for u in range(n) for v in range(u)]
    law = table("triangle_law", timed_network(rows))
    assert law["value"].tolist() == [(n - 1) * (n - 2) / 2 for n in sizes]
    assert law["exponent"].iloc[0] == pytest.approx(2, abs=0.05)


def test_sampled_rates_agree_with_exact_ones(grown):
    exact = table("closure_by_age", grown).set_index(["tie", "pattern"])
    sampled = table("closure_by_age", grown, observed_triads=3000).set_index(["tie", "pattern"])
    truth = exact["value"].reindex(sampled.index)
    assert len(sampled) >= 10
    assert truth.between(sampled["ci_low"], sampled["ci_high"]).all()
    assert sampled["open_triads"].sum() == pytest.approx(exact["open_triads"].sum(), rel=0.01)


@pytest.mark.parametrize("closures", [0, 7])
def test_copies_of_a_closing_pair_do_not_narrow_the_interval(closures):
    pairs = np.arange(100).repeat(9)
    rates = clustered_rates(np.zeros(900, int), ["all"], pairs < closures, np.ones(900), pairs)
    expected = wilson_interval(closures, 100)
    assert [rates.loc[0, name] for name in expected] == pytest.approx(list(expected.values()))
