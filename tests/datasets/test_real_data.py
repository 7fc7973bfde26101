import numpy as np
import pandas as pd
import pytest
from scipy import io

from tiecast.config.catalogue import read_catalogue
from tiecast.datasets.catalogue import count
from tiecast.datasets.converters.epinions import derive_id_map
from tiecast.datasets.converters.social_dimensions import convert_zip

CATALOGUE = read_catalogue()


@pytest.mark.parametrize("name", CATALOGUE)
def test_each_dataset_has_its_counts(name, mirror, real_dataset):
    if not (mirror / CATALOGUE[name].folder).is_dir():
        pytest.skip("not in the mirror")
    assert CATALOGUE[name].counts.items() <= count(real_dataset(name)).items()


def test_the_blogcatalog_archive_equals_the_matrices(mirror, real_dataset):
    zipped, expected = (
        convert_zip(mirror / "blogcatalog/BlogCatalog-dataset.zip"),
        real_dataset("blogcatalog"),
    )
    for table in ("nodes", "links", "labels"):
        pd.testing.assert_frame_equal(getattr(zipped, table), getattr(expected, table))


@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("highschool", {"friend": 345, "other": 867}),
        ("enron-managers", {"manager": 128, "other": 1521}),
        ("manufacturing", {"manager": 91, "other": 5668}),
        ("bitcoin-otc", {"positive": 32029, "negative": 3563}),
    ],
)
def test_tie_types(real_dataset, name, types):
    assert real_dataset(name).links["label"].value_counts().to_dict() == types


def test_the_epinions_id_map_places_every_timed_tie(mirror):
    folder = mirror / "epinions-timed"
    timed, static = (
        io.loadmat(folder / f"{name}.mat")["trust"].astype(int) for name in ("trust_with_timestamp", "trust")
    )
    derived = derive_id_map(timed, static)
    known = set(map(tuple, static.tolist()))

    def placed(ids):
        return np.array(
            [tuple(arc) in known for arc in ids["static_id"].to_numpy()[timed[:, :2] - 1].tolist()]
        )

    assert placed(derived).all()
    if not (folder / "expected-id-map.tsv").is_file():
        pytest.skip("the mirror has no map to compare with")
    expected = pd.read_csv(folder / "expected-id-map.tsv", sep="\t")
    differing = derived["timed_id"][(derived != expected).any(axis=1)]
    # The two may differ only at actors whose ties the other map fails to place.
    assert len(differing) < 10
    assert set(differing) <= set(timed[~placed(expected), :2].ravel())


def test_epinions_actors_start_rating_when_they_start_trusting(real_dataset):
    network = real_dataset("epinions-timed")
    first_trust = network.events.groupby("source")["time"].min()
    first_rating = network.items.groupby("node")["time"].min().reindex(first_trust.index)
    assert (first_trust == first_rating).mean() > 0.92
    assert set(network.items["kind"]) == {"product", "category"}


def test_each_glasgow_snapshot_is_its_wave(mirror, real_dataset):
    import rdata

    waves = rdata.read_rda(mirror / "glasgow/Glasgow-friendship.RData", default_encoding="ascii")
    network, expected = real_dataset("glasgow"), np.zeros((160, 160), dtype=bool)
    for wave in (1, 2, 3):
        answers = waves[f"friendship.{wave}"].to_numpy()
        expected = np.where(np.isnan(answers), expected, (answers == 1) | (answers == 2))
        np.fill_diagonal(expected, False)
        snapshot = network.before(wave)
        rows = snapshot.positions_in(network)
        assert len(snapshot.links) == expected.sum()
        assert expected[rows[snapshot.links["source"]], rows[snapshot.links["target"]]].all()
    assert network.nodes["gender"].value_counts().to_dict() == {"male": 84, "female": 76}
