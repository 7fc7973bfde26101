"""Each converter on a few made-up rows in its publisher's layout."""

import zipfile
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from tiecast.config.catalogue import find_entry, read_catalogue
from tiecast.datasets.catalogue import CONVERTERS, convert
from tiecast.datasets.converters import enron, epinions, glasgow, highschool, lastfm, manufacturing, snap
from tiecast.datasets.converters import social_dimensions as tang_liu
from tiecast.errors import InputError


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"{number}.txt" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return write


@pytest.fixture
def archive(tmp_path):
    path = tmp_path / "Flickr-dataset.zip"
    with zipfile.ZipFile(path, "w") as zipped:
        for name, text in {
            "edges": "1,2\n2,3\n",
            "nodes": "1\n2\n3\n4\n",
            "group-edges": "1,2\n4,1\n",
        }.items():
            zipped.writestr(f"Any-dataset/data/{name}.csv", text)
    return path


def tie_types(network):
    links = network.links.fillna({"label": "?"})
    return {f"{network.ids[tie.source]}>{network.ids[tie.target]}": tie.label for tie in links.itertuples()}


def test_the_catalogue_is_consistent():
    catalogue = read_catalogue()
    assert {entry.converter for entry in catalogue.values()} == set(CONVERTERS)
    sources = {}
    for name, entry in catalogue.items():
        for filename, source in entry.files.items():
            assert sources.setdefault((entry.folder, filename), source) == source
            assert source.sha256 or name in ("flickr", "youtube")


def test_an_unknown_dataset_lists_the_known_ones():
    with pytest.raises(InputError, match=r"no dataset 'blog'.*blogcatalog"):
        find_entry("blog")


def test_wrong_counts_are_refused(archive):
    with pytest.raises(InputError, match="4 actors where 80,513 are expected"):
        convert(find_entry("flickr"), archive.parent)


@pytest.mark.parametrize("kept", [0, 200])
def test_a_broken_archive_is_named(archive, kept):
    archive.write_bytes(archive.read_bytes()[:kept])
    with pytest.raises(InputError, match="not a whole zip archive"):
        convert(find_entry("flickr"), archive.parent)


def test_both_layouts_of_social_dimensions_agree(archive, tmp_path):
    edges = sparse.csc_array(([1.0, 1.0], ([0, 1], [1, 2])), shape=(4, 4))
    groups = sparse.csc_array(([1.0, 1.0], ([0, 3], [1, 0])), shape=(4, 2))
    io.savemat(tmp_path / "toy.mat", {"network": edges + edges.T, "group": groups})
    for network in tang_liu.convert_zip(archive), tang_liu.convert_mat(tmp_path / "toy.mat"):
        assert (list(network.ids), network.directed) == (["1", "2", "3", "4"], False)
        assert network.events.to_numpy().tolist() == [[0, 1], [1, 2]]
        assert network.labels.to_numpy().tolist() == [[0, "2"], [3, "1"]]


def test_a_rating_becomes_a_type_and_leaves_no_column(files):
    rated, listed = files(
        "1,2,-3,10\n2,3,1,20.5\n3,1,2,30\n", "# From\tTo\tSign\n1\t2\t-1\n2\t3\t1\n3\t1\t1\n"
    )
    for network in snap.convert_rated(rated), snap.convert_signed(listed):
        assert tie_types(network) == {"1>2": "negative", "2>3": "positive", "3>1": "positive"}
        assert (network.signed, network.positive) == (True, "positive")
        assert set(network.events) <= {"source", "target", "time", "label"}
    bands = snap.convert_rating_bands(rated)
    assert tie_types(bands) == {"1>2": "distrust", "2>3": "weak trust", "3>1": "strong trust"}
    assert set(bands.events) == {"source", "target", "time", "label"}


def test_highschool_labels_only_pairs_of_respondents(files):
    contacts = "10 2 1 A A\n20 1 3 A B\n30 1 4 A B\n"
    network = highschool.convert(
        *files(contacts, "1 2\n2 4\n3 4\n1 4\n", "1\tA\tF\n2\tA\tM\n3\tB\tUnknown\n4\tB\tF\n")
    )
    assert tie_types(network) == {"1>2": "friend", "1>3": "other", "1>4": "?"}
    assert network.nodes["gender"].fillna("?").tolist() == ["female", "male", "?", "female"]


def test_manufacturing_labels_mail_to_the_manager(files):
    mail = "".join(f"{pair};1970-01-02 00:00:01\n" for pair in ("1;2", "2;1", "1;3", "3;2"))
    reports = "ID;ReportsToID\n1;2\n2;2\n3;former employee account\n"
    network = manufacturing.convert(*files("Sender;Recipient;EventDate\n" + mail, reports))
    assert tie_types(network) == {"1>2": "manager", "2>1": "other", "1>3": "other", "3>2": "?"}
    assert set(network.events["time"]) == {86_401}


def test_enron_mail_keeps_no_name_or_subject(files):
    staff = "".join(f"{number}\tNAME\tLegal\tLong\tTitle\tFemale\tJunior\n" for number in (1, 2, 3))
    network = enron.convert_mail(*files(staff, '7\tfile\t50\t"SUBJECT\t2\n', "7\t1\t1\n7\t2\t3\n"))
    assert network.events.to_numpy().tolist() == [[1, 0, 50], [1, 2, 50]]
    assert network.nodes.iloc[0].tolist() == ["1", "Legal", "female", "Junior"]


def test_enron_managers_joins_a_persons_addresses(files):
    owners = "".join(
        f"0\temail:{address}\t|\tperson:{person}\n" for address, person in ("51", "61", "72", "83")
    )
    mail = "".join(f"0\temail:{a}\t|\temail:{b}\t|\tnumexchanged=12.0\n" for a, b in ("57", "76", "78"))
    people = "".join(f"{number}\tf\tl\tn\ttitle=director:P=1.0\n" for number in (1, 2, 3))
    tables = ("KIND\tname\nFEATURES\n" + rows for rows in (owners, mail, people, "0\tperson:2\tperson:1\n"))
    network = enron.convert_managers(*files(*tables))
    assert tie_types(network) == {"1>2": "manager", "2>3": "other"}
    assert network.events["weight"].tolist() == [12, 12, 12]
    assert network.nodes.iloc[0].tolist() == ["1", "director"]


def test_lastfm_dates_only_plausible_tags(files):
    tags = "userID\tartistID\ttagID\tday\tmonth\tyear\n1\t5\t8\t1\t4\t2009\n2\t5\t9\t1\t4\t1956\n"
    network = lastfm.convert(*files("u\tf\n1\t2\n2\t1\n", "u\ta\tw\n1\t5\t30\n", tags))
    assert network.links["count"].tolist() == [1]
    rows = network.items[["node", "item", "kind", "weight", "time"]].fillna(0).to_numpy().tolist()
    april = pd.Timestamp("2009-04-01").timestamp()
    assert rows == [[0, "8", "tag", 1, april], [0, "5", "artist", 30, 0], [1, "9", "tag", 1, 0]]


@pytest.mark.parametrize(
    ("answers", "spans"),
    [
        ([1, 2, 0], [[1, 3], [2, 3]]),
        ([2, 0, 2], [[1, 2], [3, np.inf]]),
        ([2, np.nan, 0], [[1, 3]]),
        ([2, np.nan, np.nan], [[1, np.inf]]),
        ([10, 1, 10], [[2, 3]]),
    ],
)
def test_a_glasgow_tie_ends_only_when_seen_gone(answers, spans):
    waves = np.zeros((3, 2, 2))
    waves[:, 0, 1] = answers
    events = glasgow.friendship_events(waves, np.array(["s1", "s2"]))
    assert events[["time", "until"]].fillna(np.inf).to_numpy().tolist() == spans


@pytest.mark.parametrize("seed", range(10))
def test_the_alignment_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    wanted, offered = rng.random((4, 2)), rng.random((4 + seed // 2, 2))
    choices = map(list, combinations(range(len(offered)), len(wanted)))
    best = min(choices, key=lambda rows: np.abs(offered[rows] - wanted).sum())
    assert epinions.align(wanted, offered).tolist() == best
