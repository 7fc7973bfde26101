"""Labels, attributes, items, and the tables that are read after a run."""

from pathlib import Path

import pandas as pd
import pytest

from tiecast.config.inputs import InputSettings
from tiecast.errors import InputError
from tiecast.io.read import read_network, read_pairs, read_text_table

EDGES = "source,target,time\nann,bo,2020-01-01\nbo,cy,2020-01-02\ncy,di,2020-01-03\n"
RING = "".join(f"{n},{(n + step) % 60}\n" for n in range(60) for step in (1, 7))


@pytest.mark.parametrize("header", ["node,label\n", "User ID,Group\n", "wer,was\n", ""])
def test_labels(read, rows, header):
    network = read(EDGES, labels=header + "ann,art\nann,007\nbo,art\nbo,art\ncy,NA\ndi,\n").network
    assert rows(network, "labels") == [("ann", "007"), ("ann", "art"), ("bo", "art")]
    assert network.n_actors == 4


def test_a_labelled_actor_without_ties_is_kept(read):
    reading = read(EDGES, labels="al,art\nann,art\nbo,sport\n")
    assert list(reading.network.ids[reading.network.events["source"]]) == ["ann", "bo", "cy"]
    assert "1 actor without ties: 'al'" in " ".join(reading.notes)


def test_attributes(read, rows):
    nodes = "Id;Sex;Age;City;Country;zip\nann;f;31,5;Köln;NA;01234\nbo;F;NA;;DE;2\ncy;f;20;Oslo;NO;3\n"
    network = read(EDGES, nodes=nodes).network
    assert list(network.nodes) == ["node", "gender", "age", "town", "country", "zip"]
    assert rows(network, "nodes")[:2] == [
        ("ann", "f", 31.5, "Köln", "NA", "01234"),
        ("bo", "f", None, None, "DE", "2"),
    ]


def test_labels_from_an_attribute(read, rows):
    options = {"node_columns": "node,class,gender", "label_attribute": "Class"}
    network = read(EDGES, nodes="ann\t1\tF\nbo\t2\tM\ncy\t\tF\n", **options).network
    assert rows(network, "labels") == [("ann", "1"), ("bo", "2")]
    assert list(network.nodes) == ["node", "gender"]


def test_items_of_several_kinds(read, rows, write):
    books = write("user,book,date\nann,Emma,2019-12-31\nbo,Emma,\nghost,Dune,\n", "a=b.csv")
    plays = write("userID\tartistID\tweight\nann\t7\t12\n", "plays.tsv")
    reading = read(EDGES, items=(f"library={books}", str(plays)))
    assert rows(reading.network, "items") == [
        ("ann", "Emma", "library", 1577750400, 1),
        ("ann", "7", "plays", None, 12),
        ("bo", "Emma", "library", None, 1),
    ]
    assert "'ghost'" in " ".join(reading.notes)


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        ({"labels": "node,label\n1,art\n2,art\n"}, ["labels.csv", "'1', '2'", "'ann', 'bo'"]),
        ({"items": "node,item\nAnn Lee,x\n"}, ["items.csv", "'Ann Lee'", "'ann'"]),
        ({"nodes": "node,age\n1,20\n"}, ["nodes.csv", "'1'", "'ann'"]),
        ({"labels": "node,label\nann,bo\nbo,di\ncy,di\n"}, ["--tie-labels"]),
        ({"labels": "node,art,sport\nann,1,0\n"}, ["one row for each actor and label"]),
        ({"nodes": "node,age\nann,20\nann,21\n"}, ["line 3", "line 2"]),
        ({"items": "node,item,time\nann,x,3\n"}, ["line 2", "periods"]),
        ({"items": "node,artist,tag\nann,x,y\n"}, ["--item-columns item="]),
        ({"nodes": "node,age\nann,20\n", "label_attribute": "club"}, ["'club'", "'age'"]),
    ],
)
def test_refusals(refusal, options, parts):
    message = refusal(EDGES, **options)
    assert all(part in message for part in parts), message


def test_numbered_groups_are_not_actors(read, refusal):
    groups = "".join(f"{n},{n % 12 + 1}\n" for n in range(60))
    assert read(RING, labels=groups).summary()["labels"] == 12
    successors = "".join(f"{n},{(n + 1) % 60}\n" for n in range(60))
    assert "--tie-labels" in refusal(RING, labels=successors)
    assert read(RING, labels=successors, label_columns="node,label").summary()["labels"] == 60


def test_pairs_keep_the_order_of_the_file(read, write):
    pairs = read_pairs(write("To;From\nann;di\nghost;bo\nann;di\n", "pairs.csv"), read(EDGES).network)
    expected = {"source": ["di", "bo", "di"], "target": ["ann", "ghost", "ann"]}
    assert pairs.to_dict("list") == expected | {"source_row": [3, 1, 3], "target_row": [0, -1, 0]}


def test_a_text_table(write):
    table = read_text_table(write("My scores\n\n;split;node;score\n0;a;007;0,5\n1;a;NA;\n"))
    assert table.to_dict("list") == {"split": ["a", "a"], "node": ["007", "NA"], "score": ["0,5", ""]}


def test_dataframes_in_place_of_files(rows):
    edges = pd.DataFrame({"u": [1, 2], "v": [2.0, 3.0], "at": pd.to_datetime(["2020-01-01T01:00+01:00"] * 2)})
    network = read_network(
        edges,
        columns={"time": "at"},
        labels=pd.DataFrame({"node": [1], "label": pd.Categorical(["art"])}),
        nodes=pd.DataFrame({"age": [30]}, index=pd.Index([3], name="node")),
        items={"tag": pd.DataFrame([[2, "x"]])},
    )
    assert rows(network) == [("1", "2", 1577836800), ("2", "3", 1577836800)]
    assert rows(network, "labels") + rows(network, "items") == [("1", "art"), ("2", "x", "tag")]
    assert rows(network, "nodes")[2] == ("3", 30)
    with pytest.raises(InputError, match="undirect"):
        read_network(edges, undirect=True)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("a/my {net}.CSV.gz", "my {net}"),
        ("v1.2.graphml", "v1.2"),
        ("out.ucidata", "out.ucidata"),
        ("x.zip", "x"),
    ],
)
def test_a_dataset_is_named_after_its_file(file, name):
    assert InputSettings(edges=file).name == name


def test_resolved_settings_name_the_same_files():
    settings = InputSettings(edges="e.csv", labels="l.csv", items=("tag=t.csv", "x/a=b.csv")).resolved()
    assert settings.files() == [Path.cwd() / name for name in ("e.csv", "l.csv", "t.csv", "x/a=b.csv")]
    assert settings.items[0] == f"tag={Path.cwd() / 't.csv'}"


@pytest.mark.parametrize(
    ("labels", "options", "counts"),
    [
        ("ann,art; sport\nbo,art\ncy,sport\n", {}, {"art": 2, "sport": 2}),
        (
            "ann,art/sport\nbo,Arts, crafts\n".replace("Arts, crafts", '"a, b"'),
            {"list_separator": "/"},
            {"art": 1, "sport": 1, "a, b": 1},
        ),
        ("ann,0\nbo,-1\ncy,1\n", {"missing": "-1"}, {"0": 1, "1": 1}),
        ("ann,NA\nbo,DE\n", {}, {"NA": 1, "DE": 1}),
        ("ann\n", {"unlisted": "other"}, {"flagged": 1, "other": 3}),
        ("banned\nann\nbo\n", {"unlisted": "unknown"}, {"flagged": 2}),
        ("node,label\nann,spy\n", {"unlisted": "other"}, {"spy": 1, "other": 3}),
    ],
)
def test_lists_codes_and_flags_in_labels(read, labels, options, counts):
    summary = read(EDGES, labels=labels, **options).summary()
    assert (summary["label_counts"], summary["nodes"]) == (counts, 4)


def test_a_column_of_0_and_1_for_each_label(read):
    labels = "id,art,sport\nann,1,1\nbo,0,1\ncy,0,0\n"
    assert read(EDGES, labels=labels).summary()["label_counts"] == {"art": 1, "sport": 2}


def test_gephis_label_is_a_name(read, refusal):
    labels = "Id,Label,cluster\n" + "".join(f"{n},name{n},c{n % 3}\n" for n in range(60))
    assert "--label-columns label=3" in refusal(RING, labels=labels)
    assert read(RING, labels=labels, label_columns="label=3").summary()["labels"] == 3


def test_flagged_names_with_spaces(read, refusal):
    edges = "from,to\nAnn Lee,Bo Li\nBo Li,Cy Roe\n"
    assert "--unlisted other" in refusal(edges, labels="Ann Lee\nBo Li\n")
    assert read(edges, labels="Ann Lee\nBo Li\n", unlisted="other").summary()["label_counts"]["flagged"] == 2


def test_codes_are_categories(read, refusal, rows):
    nodes = "node,sex,office,age\nann,1,3,30\nbo,2,-99,-99\n"
    reading = read(EDGES, nodes=nodes, categorical="Office", missing="-99", fixed="all")
    assert rows(reading.network, "nodes")[:2] == [("ann", "1", "3", 30), ("bo", "2", None, None)]
    assert (reading.summary()["categories"], reading.network.fixed) == (
        ["gender", "office"],
        ("gender", "office", "age"),
    )
    assert "2 answers missing" in " ".join(reading.notes)
    for option in ("categorical", "fixed"):
        assert "'floor'" in refusal(EDGES, nodes=nodes, **{option: "floor"})


@pytest.mark.parametrize(
    "items",
    [
        "id,w1,w2,w3\nann,0,0,1\nbo,0,1,1\ncy,0,0,0\n",
        "ann\tw3:1.0\nbo\tw2:1.0 w3:1.0\n",
        "node,tags\nann,w3\nbo,w2|w3\ncy,\n",
    ],
)
def test_wide_profiles_are_items(read, rows, items):
    network = read(EDGES, items=items, list_separator="|").network
    assert rows(network, "items", ["node", "item"]) == [("ann", "w3"), ("bo", "w2"), ("bo", "w3")]
