import numpy as np
import pandas as pd
import pytest

from tiecast.io.read import read_network

MAIL = "from,to\n1,2\n1,3\n2,1\n2,3\n3,1\n4,1\n4,3\n1,2\n"
REPORTS = "ID;ReportsToID\r\n1;3\r\n2;4\r\n3;left the firm\r\n"


@pytest.fixture
def types(rows):
    return lambda reading: [label for (label,) in rows(reading.network, "links", ["label"])]


def test_labels_keep_their_spelling(read, types):
    reading = read("source,target,type\na,b,Kin\nb,c,\nc,d,NA\nd,e,kin\ne,f,Kin\nf,g,=work\n")
    assert types(reading) == ["Kin", None, None, "Kin", "Kin", "=work"]
    assert (reading.network.positive, reading.network.signed) == (None, False)


@pytest.mark.parametrize(
    ("labels", "wanted", "positive", "signed"),
    [
        (("1", "-1"), None, "1", True),
        (("Trust", "Distrust"), None, "Trust", True),
        (("friend", "colleague"), None, None, False),
        (("boss", "peer"), "BOSS", "boss", False),
    ],
)
def test_the_positive_type(read, labels, wanted, positive, signed):
    network = read("source,target,label\na,b,{}\nb,c,{}\n".format(*labels), positive=wanted).network
    assert (network.positive, network.signed) == (positive, signed)


def test_an_unknown_positive_type(refusal):
    assert "'boss', 'peer'" in refusal("source,target,label\na,b,boss\nb,c,peer\n", positive="chief")


def test_a_sign_of_zero_is_unknown(read, types):
    assert types(read("source,target,sign\na,b,0.5\nb,c,0\nc,d,-\nd,e,\n")) == [
        "positive",
        None,
        "negative",
        None,
    ]


def test_the_latest_type_holds(read, types):
    assert types(read("source,target,time,label\na,b,2,foe\na,b,1,friend\na,b,3,\n")) == ["foe"]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("source,target,time,label\na,b,1,kin\nb,c,1,kin\na,b,1,work\n", {}),
        ("source,target,label\na,b,kin\nb,c,kin\nb,a,work\n", {"undirected": True}),
    ],
)
def test_two_types_at_one_time(read, refusal, types, content, options):
    message = refusal(content, **options)
    assert all(part in message for part in ("edges.csv, line 4", "line 2", "'kin'", "'work'", "--conflicts"))
    assert types(read(content, conflicts="unknown", **options)) == [None, "kin"]


@pytest.mark.parametrize(
    ("unlisted", "expected"),
    [
        ("unknown", [None, "listed", None, None, None, None, None]),
        ("other", ["other", "listed", "other", "other", "other", "other", "other"]),
        ("other-per-source", ["other", "listed", "other", "other", "other", None, None]),
    ],
)
def test_a_list_of_one_type(read, types, unlisted, expected):
    reading = read(
        MAIL, tie_labels=REPORTS, unlisted=unlisted, listed="one-way" if unlisted == "other" else None
    )
    assert types(reading) == expected
    assert (reading.network.positive, reading.network.signed, reading.network.n_actors) == (
        "listed",
        False,
        4,
    )
    notes = " ".join(reading.notes)
    assert all(part in notes for part in ("1 of 3 pairs", "'left the firm' (1)", "'2 → 4'"))


def test_positive_names_the_listed_type(read, types):
    assert types(read(MAIL, tie_labels="1,3\n", unlisted="unknown", positive="manager"))[1] == "manager"


def test_an_undirected_tie_matches_either_way(read, types):
    assert types(read("1,2\n2,3\n3,4\n", undirected=True, tie_labels="2,1,kin\n3,2,work\n")) == [
        "kin",
        "work",
        None,
    ]


def test_managers_keep_mirrored_mail_directed(read, types):
    reading = read("1,2\n2,1\n1,3\n3,1\n", tie_labels="1,2\n", unlisted="other-per-source")
    assert types(reading) == ["listed", "other", None, None]


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ({"tie_labels": REPORTS}, "--unlisted other-per-source"),
        ({"unlisted": "other"}, "--tie-labels"),
        ({"tie_labels": "1,4\n3,4\n", "unlisted": "other"}, "--tie-label-columns target,source"),
        ({"tie_labels": "source,target\nann,bo\n", "unlisted": "other"}, "'ann'"),
        ({"tie_labels": "1,2,kin\n1,2,work\n"}, "tie_labels.csv, line 2"),
    ],
)
def test_refusals(refusal, options, part):
    assert part in refusal(MAIL, **options)


def test_columns_that_give_the_type_away_are_dropped():
    random = np.random.default_rng(0)
    rating = random.normal(size=600)
    label = np.select([rating < -0.8, rating < 0.5], ["foe", "peer"], "friend")
    slipped = np.where(np.arange(600) < 3, "FOE", np.char.upper(label))
    frame = pd.DataFrame({"source": np.arange(600), "target": np.arange(600) + 1, "label": label}).assign(
        weight=rating,
        reversed_rating=-rating,
        code=pd.Series(label).map({"foe": 2, "peer": 0, "friend": 1}),
        spelled_again=slipped,
        remark=[f"{name} since {n}" for n, name in enumerate(label)],
        sign=np.sign(rating),
        calls=rating + random.normal(size=600),
        subject=[f"subject {n}" for n in range(600)],
        room=random.integers(0, 5, 600),
        constant=1,
    )
    kept = read_network(frame).events
    assert set(kept) == {"source", "target", "label", "calls", "subject", "room", "constant"}


def test_a_column_filled_for_one_type_is_dropped(read):
    content = "source,target,since\n" + "".join(
        f"{n},{n + 1},{n * 7 % 11 if n < 3 else ''}\n" for n in range(9)
    )
    reading = read(content, tie_labels="0,1\n1,2\n2,3\n", unlisted="other")
    assert "since" not in reading.network.events
    assert "'since'" in " ".join(reading.notes)


def test_bitcoin_otc_from_its_raw_file(read, mirror):
    reading = read(mirror / "bitcoin-otc/soc-sign-bitcoinotc.csv.gz", columns="source,target,sign,time")
    assert reading.summary()["nodes"] == 5881
    assert reading.summary()["tie_types"] == {"positive": 32029, "negative": 3563}


def test_manufacturing_from_its_raw_files(read, mirror):
    lines = (mirror / "manufacturing/reportsto.csv").read_text().splitlines()
    part = "\n".join(line for line in lines if not line.split(";")[0].endswith("8"))
    reading = read(mirror / "manufacturing/communication.csv", tie_labels=part, unlisted="other-per-source")
    network = reading.network
    assert "in 13 rows" in " ".join(reading.notes)
    unlabelled = network.ids[network.links.loc[network.links["label"].isna(), "source"]]
    assert len(unlabelled) and unlabelled.str.endswith("8").all()
