"""What the columns mean, and what follows for direction, loops and repeats."""

import json

import pytest

from tiecast.cli.inspection import inspect_input, show_inspection
from tiecast.config.inputs import InputSettings

RATINGS = "1,2,4,1289241911.5\n2,3,-10,1289241999\n3,4,1,1289242000\n"


def test_columns_by_position(read, rows):
    network = read(RATINGS, columns="source,target,sign,time").network
    assert rows(network, columns=["source", "label"]) == [
        ("1", "positive"),
        ("2", "negative"),
        ("3", "positive"),
    ]
    assert list(network.events) == ["source", "target", "time", "label"]
    assert (network.signed, network.positive) == (True, "positive")


@pytest.mark.parametrize(
    "columns",
    ["source=Chef,target=commis,time=Jour", "time=4, target=1, source=CHEF", "target,source,skip,time"],
)
def test_columns_by_header_or_number(read, rows, columns):
    network = read("Commis,Chef,Note,Jour\nann,bo,x,3\nbo,cy,y,4\n", columns=columns, header="yes").network
    assert rows(network, columns=["source", "target", "time"]) == [("bo", "ann", 3), ("cy", "bo", 4)]


def test_naming_a_header_finds_it(read):
    assert read("Commis,Chef\nann,bo\n", columns="source=Chef,target=Commis").network.n_actors == 2


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a b 1600000000\nb c 1600000001\n", ["time"]),
        ("a,b,2020-01-31\nb,c,2020-02-01\n", ["time"]),
        ("a,b,kin\nb,c,work\nc,d\n", ["label"]),
        ("a,b,1\nb,c,-1\n", ["label"]),
        ("0,a,b\n1,b,c\n2,c,d\n", []),
        ("source,target,time,date\na,b,5,2020-01-31\nb,c,7,2020-02-01\n", ["time", "time (3)"]),
        ("1600000000 a b\n1600000020 b c\n", ["time"]),
        ("source,target,rating\na,b,5\nb,c,-2\n", ["label"]),
        ("source,target,rating\na,b,5\nb,c,2\n", ["rating"]),
        ("source,target,weight\na,b,1\nb,c,-1\n", ["label"]),
        (
            "source,target,sent on,response time\na,b,2020-01-31,5\nb,c,2020-02-01,2\n",
            ["time", "response time"],
        ),
    ],
)
def test_content_settles_what_it_can(read, content, expected):
    network = read(content).network
    assert list(network.events)[2:] == expected
    assert list(network.ids[:3]) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("content", "options", "parts"),
    [
        ("1,2,3\n2,3,1\n3,1,2\n", {}, ["edges.csv, line 1", "column 3", "--columns source,target,time"]),
        ("p,q,r\n1,2,3\n2,3,1\n", {}, ["line 2", "column 'r'", "source,target,weight"]),
        (RATINGS, {}, ["--columns source,target,sign,time"]),
        ("id,p,q\n1,5,6\n2,6,7\n3,7,5\n", {}, ["skip,source,target"]),
        ("source,target,order date,due date\na,b,2020-01-31,2020-02-01\n", {}, ["--columns time=order date"]),
        (RATINGS, {"columns": "source,target,sign,tiem"}, ["Did you mean time"]),
        (RATINGS, {"columns": "source,source"}, ["twice"]),
        (RATINGS, {"columns": "source,target,sign,time,weight"}, ["4 columns"]),
        (RATINGS, {"columns": "source,time=4"}, ["by position"]),
        ("from,to\na,b\n", {"columns": "time=Date"}, ["no column 'Date'", "'from', 'to'"]),
    ],
)
def test_ambiguity_is_refused(refusal, content, options, parts):
    message = refusal(content, **options)
    assert all(part in message for part in parts), message


def test_loops_and_repeats(read, rows):
    reading = read("source,target,time\na,b,9\na,a,1\na,b,2\nb,a,3\nb,c,4\na,b,2\n")
    summary = json.loads(json.dumps(reading.summary()))
    expected = {"nodes": 3, "edges": 3, "directed": True, "self_loops": 1, "repeats": 2}
    assert summary.items() >= (expected | {"first_time": 1, "last_time": 9}).items()
    assert rows(reading.network, "links", ["source", "target", "first"])[0] == ("a", "b", 2)
    assert "1 self-loop" in " ".join(reading.notes)
    assert "2 repeats" in " ".join(reading.notes)


@pytest.mark.parametrize(
    ("content", "options", "directed", "edges", "repeats"),
    [
        ("1,2\n2,1\n2,3\n3,2\n", {}, False, 2, 0),
        ("1,2\n2,1\n2,3\n3,2\n", {"directed": True}, True, 4, 0),
        ("1,2\n2,1\n2,3\n", {}, True, 3, 0),
        ("1,2\n2,1\n2,3\n", {"undirected": True}, False, 2, 1),
        ("source,target,time\n1,2,5\n2,1,6\n", {}, True, 2, 0),
        ("source,target,sign\n1,2,1\n2,1,-1\n", {}, True, 2, 0),
        ("# Undirected graph: x\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n", {}, False, 2, 0),
        ("Source,Target,Type\n1,2,Undirected\n2,3,Undirected\n", {}, False, 2, 0),
        ("Source,Target,Type\n1,2,Undirected\n2,3,Directed\n", {}, True, 3, 0),
    ],
)
def test_direction(read, content, options, directed, edges, repeats):
    reading = read(content, **options)
    summary = reading.summary()
    assert (summary["directed"], summary["edges"], summary["repeats"]) == (directed, edges, repeats)
    assert len(reading.network.links) == edges


def test_a_tie_that_ended_is_no_edge(read):
    assert read("source,target,time,until\na,b,1,2\nb,c,2,\n").summary()["edges"] == 1


def test_inspect_shows_the_first_ties_the_labels_and_what_it_left_out(write, capsys):
    edges = write("Id,source,target,time\n0,a,b,1\n1,b,c,2\n")
    inspection = inspect_input(
        InputSettings(edges=edges, labels=write("a,-1\nb,x\nc,x\n", "l.csv")), studies=[]
    )
    show_inspection(json.loads(json.dumps(inspection)))
    shown = capsys.readouterr().out
    assert all(part in shown for part in ("'a' -> 'b', time 1", "'x' (2), '-1' (1)", "left out column 'Id'"))
