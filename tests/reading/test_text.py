"""Delimited text as people and tools save it."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import networkx as nx
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

CLEAN = "source,target,time,weight\nZoë,bo,1600000000,1.5\nbo,cy,1600000060,2\ncy,Zoë,1600000120,0.25\n"
BODY = CLEAN.partition("\n")[2]
EVENTS = [("Zoë", "bo", 1600000000, 1.5), ("bo", "cy", 1600000060, 2), ("cy", "Zoë", 1600000120, 0.25)]
NUMBERED = [("1", "2"), ("2", "30"), ("30", "4")]


def zipped(**members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        for name, content in members.items():
            file.writestr(f"data/{name}.csv", content)
    return archive.getvalue()


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "  " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "space after comma": CLEAN.replace(",", ", "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas between spaces": CLEAN.replace(",", " ").replace(".", ","),
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without bom": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "separate accent": CLEAN.replace("ë", "e\u0308", 1),
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n\n") + "   \n,,,\n",
    "title": "Contacts of the lab\n\n" + CLEAN,
    "padded title": "Contacts,,,\nExported,2024-01-31,,\n,,,\n" + CLEAN,
    "wide title above spaces": "All the contacts of our lab, 2020\n" + CLEAN.replace(",", " "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "totals": CLEAN + "Total,,,3.75\n",
    "units": CLEAN.replace("weight\n", "weight\n-,-,s,hours\n"),
    "joined files": CLEAN.replace("cy,Zoë", "source,target,time,weight\ncy,Zoë"),
    "capitals": "SOURCE,Target ,TIME,Weight\n" + BODY,
    "from and to": "From,To,Timestamp,Strength\n" + BODY,
    "sender and recipient": "Sender,Recipient,EventDate,count\n" + BODY,
    "src and dst": "src_id,dst_id,ts,w\n" + BODY,
    "numbered ends": "node1,node2,time,weight\n" + BODY,
    "snap": "# Directed graph\n# Nodes: 3\n# FromNodeId\tToNodeId\tTime\tWeight\n" + BODY.replace(",", "\t"),
    "savetxt": "# source,target,time,weight\n" + BODY,
    "tight comment": "#source,target,time,weight\n" + BODY,
    "comments between rows": CLEAN.replace("\nbo,", "\n# checked, twice, by me, in, May\n% again\nbo,"),
    "pandas index": pd.read_csv(io.StringIO(CLEAN)).to_csv(),
    "pandas index, saved twice": pd.read_csv(io.StringIO(CLEAN)).rename_axis("Unnamed: 0").to_csv(),
    "r write.csv": pd.read_csv(io.StringIO(CLEAN)).to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "r write.table": pd.read_csv(io.StringIO(CLEAN)).to_csv(
        sep=" ", quoting=csv.QUOTE_ALL, index_label=False
    ),
    "other order": pd.read_csv(io.StringIO(CLEAN)).iloc[::-1, ::-1].to_csv(index=False),
    "gephi": "Source,Target,Type,Id,Label,timeset,time,Weight\nZoë,bo,Directed,0,,,1600000000,1.5\n"
    "bo,cy,Directed,1,,,1600000060,2\ncy,Zoë,Directed,2,,,1600000120,0.25\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstandard": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": zipped(contacts=CLEAN, readme="Hello"),
    "zip of several": zipped(nodes="node\nbo\n", edges=CLEAN),
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_reads_as_the_clean_file(read, rows, content):
    network = read(content).network
    assert list(network.events) == ["source", "target", "time", "weight"]
    assert rows(network) == EVENTS
    assert list(network.ids) == ["Zoë", "bo", "cy"]
    assert network.directed


@pytest.mark.parametrize(
    "content",
    [
        "1,2\n2,30\n30,4\n",
        "who,whom\n1,2\n2,30\n30,4\n",
        "userID\tfriendID\n1\t2\n2\t30\n30\t4\n",
        "My study\n\nwer;wen\n1;2\n2;30\n30;4\n",
        "A study of ours\n1 2\n2 30\n30 4\n",
        "Exported,today\n\n1,2\n2,30\n30,4\n",
        "% asym unweighted\n% 3 4 4\n1 2 \n2\t30 \n30 4 \n",
        "%%MatrixMarket matrix coordinate pattern general\n30 30 3\n1 2\n2 30\n30 4\n",
        "2020\n\n1,2\n2,30\n30,4\n",
        "2024-01-31,export\nsource,target\n1,2\n2,30\n30,4\n",
        "1 -> 2\n2 -> 30\n30 -> 4\n",
        "1,2\n#2,9\n2,30\n30,4\n",
        ",0,1\n0,1,2\n1,2,30\n2,30,4\n",
        '"","V1","V2"\n"1",1,2\n"2",2,30\n"3",30,4\n',
        "source,target\n1,2.0\n2,30.0\n30,4.0\n",
        "1 2 {}\n2 30 {}\n30 4 {}\n",
        "1 2 1\n2 30 1\n30 4 1\n",
    ],
)
def test_numbered_actors(read, rows, content):
    assert rows(read(content).network) == NUMBERED


@pytest.mark.parametrize(
    "pairs",
    [
        [("007", "7"), ("NA", "null"), ("nan", "a#1"), ("45670945678901234567", "45670945678901234568")],
        [("NA", "null"), ("007", "7"), ("1.0", "1"), ("1e3", "1000"), ("True", "None")],
        [("#metoo", "#art"), ("ann", "#metoo"), ("%20", "ann")],
        [("Doe, Jo", "Roe, Al"), ("Roe, Al", 'Al "Bo" Li'), ("O'Neil", "D'Arcy")],
        [("Jo Ann Doe", "Al Roe"), ("Al Roe", "Bo Li")],
        [("=1+1", "<script>"), ("$x$", "{y}"), ("<script>", "Иван")],
        [("007", "7"), ("NA", "7")],
        [("a", "b"), ("c", "d"), ("d", "e")],
        [("user1", "user2"), ("user3", "user4")],
        [("start", "end"), ("end", "middle")],
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("header", [True, False])
def test_ids_are_unchanged(read, rows, pairs, separator, header):
    content = pd.DataFrame(pairs, columns=["source", "target"]).to_csv(
        sep=separator, index=False, header=header
    )
    assert rows(read(content).network) == sorted(pairs)


@pytest.mark.parametrize(
    "above", ["Network data\n\n", "My network data\n", "#a comment\n#another\n", "foo bar\n", "u v\n", ""]
)
def test_what_stands_above_named_actors(read, rows, above):
    network = read(above + "an1 bo2\n#an1 cy3\nbo2 cy3\ncy3 di4\n").network
    assert rows(network) == [("an1", "bo2"), ("bo2", "cy3"), ("cy3", "di4")]


ID = st.text("abXY019 ,;\"'#%.-é=", min_size=1, max_size=5).map(lambda text: f"z{text}z")


@given(st.lists(st.tuples(ID, ID), max_size=12), st.sampled_from(",;\t "))
def test_reads_what_the_csv_module_writes(read, rows, pairs, separator):
    pairs = [*pairs, ("p", "q")]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("source", "target"), *pairs])
    assert rows(read(text.getvalue(), list_separator="").network) == sorted(pairs)


@pytest.mark.parametrize("delimiter", " ,")
def test_networkx_attribute_dicts(read, rows, tmp_path, delimiter):
    graph = nx.DiGraph(
        [("a", "b", {"weight": 2.5, "note": "x, {y}"}), ("b", "c", {"weight": 4}), ("c", "d", {})]
    )
    nx.write_edgelist(graph, tmp_path / "graph.edgelist", delimiter=delimiter)
    expected = [("a", "b", 2.5, "x, {y}"), ("b", "c", 4, None), ("c", "d", 1, None)]
    assert rows(read(tmp_path / "graph.edgelist").network) == expected


def test_an_attribute_dict_is_not_evaluated(read, rows):
    network = read("a b {'weight': np.float64(2.0), 'note': 6*7}\n").network
    assert rows(network) == [("a", "b", 2, "6*7")]


def test_konect_names_its_columns(read, rows):
    network = read("% sym signed\n% 2 3 3\n1 2 -1\t5\n2 3 +1\t6\n").network
    assert rows(network) == [("1", "2", 5, "negative"), ("2", "3", 6, "positive")]
    assert not network.directed


def test_an_adjacency_matrix(read, rows):
    network = read('"","a","b","c","d"\n"a",0,2,0,0\n"b",0,0,1,0\n"c",0,0,0,0\n"d",0,0,0,0\n').network
    assert rows(network) == [("a", "b", 2), ("b", "c", 1)]
    assert network.n_actors == 4


@pytest.mark.parametrize(
    ("weights", "options", "expected"),
    [
        (("1.234,5", "2"), {}, [1234.5, 2]),
        (("1,234.5", "2"), {}, [1234.5, 2]),
        (("1\xa0234\xa0567,5", "−2"), {}, [1234567.5, -2]),
        (("1'234.5", "NA"), {}, [1234.5, 1]),
        (("1,234", "0,5"), {}, [1.234, 0.5]),
        (("1,234", "2"), {"decimal": "point"}, [1234, 2]),
        (("1.234", "2"), {"decimal": "comma"}, [1234, 2]),
    ],
)
def test_numbers_in_any_locale(read, weights, options, expected):
    content = "source;target;weight\na;b;{}\nb;c;{}\n".format(*weights)
    assert read(content, **options).network.events["weight"].tolist() == expected


def test_another_encoding_is_asked_for(read, refusal):
    content = "source,target\nИван,Ольга\nПётр,Иван\n".encode("cp1251")
    assert "--encoding" in refusal(content)
    assert list(read(content, encoding="cp1251").network.ids) == ["Иван", "Ольга", "Пётр"]


def test_a_doubtful_header_is_asked_about(read, refusal):
    content = "mentor,pupil\n" + "".join(
        f"{a},{b}\n" for a, b in zip("abcdefghijkl", "bcdefghijklm", strict=True)
    )
    assert "--header" in refusal(content)
    assert read(content, header="yes").network.n_actors == 13
    assert read(content, header="no").network.n_actors == 15


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ("", ["no rows"]),
        ("source,target\n", ["no rows"]),
        ("ann\nbo\n", ["line 1", "target", "--separator"]),
        ("source,target\na,a\n", ["no tie"]),
        ("# About\n\nsource,target\na,b\n\n,b\n", ["line 6", "source is empty"]),
        ('source,target,note\na,b,"two\nlines"\n,c,x\n', ["line 4", "source is empty"]),
        ("source,target\na,b\nDoe, Jo,b\n", ["line 3", "quotes"]),
        ("source,target\n" + "a,b\n" * 300 + "a,b,c,d\n", ["line 302", "beyond the header"]),
        ("ann bo\nbo cy\nJo Ann bo\ncy ann\n", ["line 3", "quotes"]),
        ('source,target,note\na,b,"open\nb,c,x\nc,d,y\n', ["line 2", "quotation mark"]),
        ('source,target,note\na,b,"open\nb,c,x\nc,d,"also open\n', ["line 2", "quotation mark"]),
        ("source;target;weight\na;b;2\nb;c;1,234\n", ["line 3", "--decimal"]),
        ("source,target,weight\na,b,2\nb,c,lots\n", ["line 3", "'lots'", "skip=weight"]),
        ("from,to\na@x.org,b@x.org\nb@x.org; c@x.org,a@x.org\n", ["line 3", "several actors"]),
        (zipped(first=CLEAN, second=CLEAN), ["first.csv", "--sheet"]),
        (gzip.compress(CLEAN.encode())[:-12], ["cut short"]),
    ],
)
def test_refusals_name_the_file_and_the_cause(refusal, content, parts):
    message = refusal(content)
    assert all(part in message for part in ["edges.csv", *parts]), message


def test_a_missing_file(refusal, tmp_path):
    assert "absent.csv cannot be read" in refusal(tmp_path / "absent.csv")


@pytest.mark.parametrize("name", ["Иван", "Núñez", "€uro", "xX★Xx"])
def test_utf8_is_never_taken_for_another_encoding(read, name):
    assert name in read(f"{name},bo\nbo,{name}\n{name},cy\n").network.ids


def test_cells_that_keep_their_zeros_for_excel(read, rows):
    network = read('source,target,weight\n="007",="7",="2"\n"=""7""",007,3\n').network
    assert rows(network) == [("007", "7", 2), ("7", "007", 3)]
