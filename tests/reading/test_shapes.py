"""One network in every shape that people keep it in, and the shapes that are not one plain network."""

import re
import shlex
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tiecast.errors import InputError
from tiecast.io.read import read_network

NAMES = ["ann", "bo", "cy", "dee", "eli", "fay", "gus", "hal", "ivy", "jo", "kit", "lu"]
NUMBERS = [str(101 + at) for at in range(12)]
CHOICES = [[(at + step) % 12 for step in (1, 3, 7)[: 1 + at % 3]] for at in range(12)]
TIED = np.array([[int(at in chosen) for at in range(12)] for chosen in CHOICES])


def ties(ids):
    return sorted((ids[at], ids[other]) for at, chosen in enumerate(CHOICES) for other in chosen)


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def dyads(ids, header, words=(0, 1)):
    rows = [(ids[s], ids[t], words[TIED[s, t]]) for s in range(12) for t in range(12) if s != t]
    return header + lines(rows)


def wide(ids, header, pad=""):
    return header + lines([ids[at], *(ids[c] for c in row), pad, pad][:4] for at, row in enumerate(CHOICES))


def lists(ids, separator):
    return lines(([ids[at], *(ids[c] for c in row)] for at, row in enumerate(CHOICES)), separator)


def in_cells(ids, mark, form="{}"):
    cells = [form.format(mark.join(ids[c] for c in row)) for row in CHOICES]
    return pd.DataFrame({"user": ids, "friends": cells}).to_csv(index=False)


def matrix(side, top=None, values=TIED, **how):
    return pd.DataFrame(values, index=side, columns=side if top is None else top).to_csv(**how)


def qualtrics(ids):
    names = ["StartDate", "EndDate", "ResponseId", "RecipientEmail", "Q1", "Q2_1", "Q2_2", "Q2_3"]
    codes = [f'"{{""ImportId"":""{name}""}}"' for name in names]
    answers = [
        f"2024-01-05,2024-01-06,R_{at},{at}@x.org,{row}" for at, row in enumerate(wide(ids, "").split())
    ]
    return lines([names, [f"About {name}" for name in names], codes]) + "\n".join(answers)


def beside(header, row):
    return header + lines(row(at, list(TIED[at])) for at in range(12))


@pytest.fixture
def follow(read):
    """Read a file; if that stops, read it with the first options that the message names."""

    def follow(content, **options):
        try:
            return read(content, **options), False
        except InputError as error:
            advice = re.search(
                r"(?:[Gg]ive|is:|with|as in) ((?:--[\w-]+(?: (?!if |or |--)[^ ]+)? ?)+)", str(error)
            )
            assert advice, error
        for option in advice[1].strip(" ;.").split("--")[1:]:
            name, *value = shlex.split(option)
            options[name.replace("-", "_")] = value[0] if value else True
        return read(content, **options), True

    return follow


COUNTED = [str(at + 1) for at in range(12)]
SPACED = [f"{name} x" for name in NAMES]
SETTLED = {
    "all pairs": (NAMES, dyads(NAMES, "ego,alter,friend_tie\n")),
    "all pairs, weighted": (NUMBERS, dyads(NUMBERS, "source,target,weight\n")),
    "all pairs, no header": (NUMBERS, dyads(NUMBERS, "")),
    "all pairs, melted by R": (NAMES, dyads(NAMES, "Var1,Var2,value\n", ("FALSE", "TRUE"))),
    "all pairs, in words": (NAMES, dyads(NAMES, "from,to,advice\n", ("no", "yes"))),
    "matrix": (NAMES, matrix(NAMES)),
    "matrix of numbered actors": (NUMBERS, matrix(NUMBERS, index_label="id")),
    "matrix with a title": (NAMES, "Who likes whom\n\n" + matrix(NAMES, sep=";")),
    "matrix with crosses": (NAMES, matrix(NAMES, values=np.where(TIED, "x", ""))),
    "matrix with totals": (NAMES, matrix(NAMES, [*NAMES, "Total"], np.c_[TIED, TIED.sum(axis=1)])),
    "matrix in another order": (NAMES, matrix(NAMES, NAMES[::-1], TIED[:, ::-1])),
    "matrix from write.csv": (COUNTED, matrix(COUNTED, [f"V{at}" for at in COUNTED])),
    "matrix from write.table": (NAMES, matrix(NAMES, sep=" ", index_label=False)),
    "numbered matrix from write.table": (NUMBERS, matrix(NUMBERS, sep=" ", index_label=False)),
    "matrix with R's column names": (SPACED, matrix(SPACED, [name.replace(" ", ".") for name in SPACED])),
    "matrix with ids on top": (NAMES, matrix(NAMES, index=False)),
    "matrix with ids at the side": (NUMBERS, matrix(NUMBERS, header=False)),
    "bare matrix": (COUNTED, lines(TIED, " ")),
    "bare matrix from savetxt": (COUNTED, lines(([f"{cell:.18e}" for cell in row] for row in TIED), " ")),
    "nominations": (NAMES, wide(NAMES, "ego,friend1,friend2,friend3\n")),
    "numbered nominations": (NUMBERS, wide(NUMBERS, "id,alter_1,alter_2,alter_3\n", "NA")),
    "nominations padded by R": (NAMES, wide(NAMES, "Name,Choice 1,Choice 2,Choice 3\n", "NA")),
    "nominations in other words": (NAMES, wide(NAMES, "ego,best,second,third\n")),
    "nominations with gaps from pandas": (
        NUMBERS,
        re.sub(r"(?m)(?<=,\d{3},\d{3})(,\d{3})?$", r".0\1", wide(NUMBERS, "id,f1,f2,f3\n")).replace(
            ",,.0", ",,"
        ),
    ),
    "nominations before the id": (
        NAMES,
        lines(row.split(",")[::-1] for row in wide(NAMES, "ego,friend1,friend2,friend3\n").split()),
    ),
    "ids in a spreadsheet's exponents": (NUMBERS, lines((f"{int(s):.2E}", t) for s, t in ties(NUMBERS))),
    "ids from savetxt": (
        NUMBERS,
        lines(([f"{float(end):.18e}" for end in tie] for tie in ties(NUMBERS)), " "),
    ),
    "a plain first nomination": (NUMBERS, wide(NUMBERS, "ego,alter,alter2,alter3\n", ".")),
    "adjacency list with colons": (NAMES, re.sub(r"(?m)^(\w+),", r"\1:", lists(NAMES, ", "))),
    "adjacency list": (NAMES, lists(NAMES, ";")),
    "adjacency list with spaces": (NAMES, "# made today\n" + lists(NAMES, " ")),
    "cells with commas": (NAMES, in_cells(NAMES, ", ")),
    "cells with bars": (NUMBERS, in_cells(NUMBERS, "|")),
    "cells with spaces": (NUMBERS, in_cells(NUMBERS, " ")),
    "cells that were lists": (NAMES, in_cells(NAMES, "', '", "['{}']")),
    "no answer": (NUMBERS, "ego,alter\n101,NA\n" + lines(ties(NUMBERS)) + "102,\n"),
    "all pairs, in German": (NAMES, dyads(NAMES, "von,an,Rat\n", ("nein", "ja"))),
    "all pairs, with Stata's labels": (NAMES, dyads(NAMES, "i,j,tie\n", ("No tie", "Tie"))),
    "matrix after a text column": (
        NAMES,
        beside(lines([["name", "unit", *NAMES]]), lambda at, row: [NAMES[at], "HR", *row]),
    ),
    "matrix before an age": (
        NAMES,
        beside(lines([["name", *NAMES, "age"]]), lambda at, row: [NAMES[at], *row, 30 + at]),
    ),
    "matrix with its ids last": (NAMES, beside(lines([[*NAMES, "name"]]), lambda at, row: [*row, NAMES[at]])),
    "matrix from Stata": (COUNTED, matrix(COUNTED, [f"net{at}" for at in COUNTED], index_label="id")),
    "roster from a form": (NAMES, matrix(NAMES, [f"Know? [{name}]" for name in NAMES], index_label="Name")),
    "matrix with dashes on its diagonal": (
        NAMES,
        matrix(NAMES, values=np.where(np.eye(12), "--", TIED.astype(str))),
    ),
    "nominations from Qualtrics": (NAMES, qualtrics(NAMES)),
    "nominations from SPSS": (NUMBERS, wide(NUMBERS, "id,alter1,alter2,alter3\n", "#NULL!")),
    "nominations from Stata": (NUMBERS, wide(NUMBERS, "id,alter1,alter2,alter3\n", ".a")),
    "nominations padded by hand": (NAMES, wide(NAMES, "ego,friend1,friend2,friend3\n", "-")),
    "targets with two decimals": (
        NUMBERS,
        "from;to\n" + lines(((s, f"{t},00") for s, t in ties(NUMBERS)), ";"),
    ),
    "lists in the first column": (NAMES, lines(row.split(",")[::-1] for row in in_cells(NAMES, ";").split())),
    "cells with line breaks": (NAMES, in_cells(NAMES, "\n")),
    "cells with slashes": (NAMES, in_cells(NAMES, " / ")),
    "cells in prose": (NAMES, re.sub(r', (\w+")', r" and \1", in_cells(NAMES, ", "))),
    "cells that were R's vectors": (NAMES, in_cells(NAMES, '", "', 'c("{}")')),
    "adjacency list with arrows": (NAMES, re.sub(r"(?m)^(\w+),", r"\1 ->", lists(NAMES, ", "))),
    "Markdown": (NAMES, "|from|to|\n|---|---|\n" + "".join(f"|{s}|{t}|\n" for s, t in ties(NAMES))),
    "all pairs, ticked": (NAMES, dyads(NAMES, "ego,alter,knows\n", ("", "x"))),
    "all pairs, from SPSS": (NAMES, dyads(NAMES, "ego,alter,tie\n", ('",00"', '"1,00"'))),
    "nominations in ordinals": (NAMES, wide(NAMES, "Name,Best friend,Second friend,Third friend\n")),
    "no answer among names": (NAMES, "ego,alter\nann,NA\nbo,NA\n" + lines(ties(NAMES))),
}
AMBIGUOUS = {
    "all pairs, valued": (NAMES, dyads(NAMES, "ego,alter,closeness\n", (0, 3))),
    "all pairs, as labels": (NAMES, dyads(NAMES, "source,target,label\n")),
    "all pairs, several ties": (NAMES, dyads(NAMES, "ego,alter,advice,friend\n", ("0,1", "1,0"))),
    "matrix with other names": (NAMES, matrix(NAMES, [name * 2 for name in NAMES])),
    "numbered adjacency list": (NUMBERS, lists(NUMBERS, " ")),
    "nominations padded with 0": (NUMBERS, wide(NUMBERS, "ego,alter1,alter2,alter3\n", "0")),
    "a negative code": (NUMBERS, "ego,alter\n101,-99\n" + lines(ties(NUMBERS))),
    "a code of nines": (NUMBERS, "ego,alter\n101,999\n102,999\n" + lines(ties(NUMBERS))),
    "R's header": (ids := [f"V{at}" for at in COUNTED], '"V1","V2"\n' + lines(ties(ids))),
    "a setting first": (NUMBERS, "school,pupil,friend\n" + lines(("North", *tie) for tie in ties(NUMBERS))),
    "a setting before the source": (
        NUMBERS,
        "room,nominator,named\n" + lines((1, *tie) for tie in ties(NUMBERS)),
    ),
    "ids beside names": (
        NUMBERS,
        "id,name,friend_id,friend_name\n" + lines((s, f"n{s}", t, f"n{t}") for s, t in ties(NUMBERS)),
    ),
    "a verb between the actors": (NAMES, lines((s, "likes", t) for s, t in ties(NAMES))),
    "nominations after an attribute": (
        NAMES,
        "sex,pupil,pal_a,pal_b,pal_c\n" + "".join(f"f,{row}\n" for row in wide(NAMES, "").split()),
    ),
    "two codes": (NUMBERS, "ego,alter\n101,777\n102,777\n103,998\n104,998\n" + lines(ties(NUMBERS))),
    "time first": (NUMBERS, lines(((31220 + at // 2, *tie) for at, tie in enumerate(ties(NUMBERS))), "\t")),
}


@pytest.mark.parametrize("name", [*SETTLED, *AMBIGUOUS])
def test_each_shape_gives_the_same_ties(follow, rows, name):
    ids, content = (SETTLED | AMBIGUOUS)[name]
    reading, stopped = follow(content)
    assert sorted(rows(reading.network, "links", ["source", "target"])) == ties(ids)
    assert (list(reading.network.ids), reading.network.directed) == (sorted(ids), True)
    assert (stopped, reading.summary()["repeats"]) == (name in AMBIGUOUS, 0)


def test_a_weight_of_zero_is_no_tie_but_its_actors_stay(read, rows):
    reading = read("source,target,weight\na,b,2\nb,c,0\nc,a,\n")
    assert (rows(reading.network), reading.network.n_actors) == ([("a", "b", 2), ("c", "a", 1)], 3)
    assert "1 row of weight 0" in " ".join(reading.notes)


def test_all_pairs_in_other_codes_are_no_complete_graph(read, refusal):
    assert "0 and 1" in refusal(dyads(NAMES, "ego,alter,friend\n", (2, 1)))
    assert "0 and 1" in refusal(dyads(NAMES, "ego,alter,friend\n", ("no", "yes")).replace("no", "unsure", 2))
    rated = lines((s, t, "fm"[s < "e"]) for s, t in permutations(NAMES, 2))
    assert read("ego,alter,sex\n" + rated).summary()["edges"] == 132


def test_all_pairs_for_each_of_two_questions(read):
    rows = (
        (s, t, question, TIED[s, t]) for question in ("help", "chat") for s, t in permutations(range(12), 2)
    )
    assert read("ego,alter,question,value\n" + lines(rows)).summary()["edges"] == 24


def test_a_long_table_with_a_flag():
    random = np.random.default_rng(0)
    pairs = pd.DataFrame(permutations(range(150), 2), columns=["source", "target"])
    flag = random.integers(2, size=len(pairs))
    assert len(read_network(pairs.assign(close=flag)).links) == flag.sum()
    few = pd.DataFrame(random.integers(2000, size=pairs.shape), columns=pairs.columns)
    assert len(read_network(few.assign(close=flag)).events) == len(few)


def test_all_pairs_in_one_order_are_undirected(read):
    rows = ((s, t, TIED[s, t]) for s, t in permutations(range(12), 2) if s < t)
    assert not read("a,b,knows\n" + lines(rows)).network.directed


def test_a_text_column_beside_two_modes(follow):
    content = beside("name,sex,E1,E2,E3,E4,E5\n", lambda at, row: [NAMES[at], "fm"[at % 2], *row[:5]])
    network = follow(content)[0].network
    assert (network.n_sources, network.n_actors, len(network.links)) == (12, 17, TIED[:, :5].sum())


def test_attributes_that_share_values_are_not_taken_for_the_actors(read):
    rows = ((f"b{at}", f"s{at}", "wxyz"[at % 4], "wxyz"[at // 10]) for at in range(40))
    assert read("buyer,seller,here,there\n" + lines(rows), header="yes").network.n_actors == 80


def test_several_sources_in_a_cell(follow, rows):
    network = follow("author,paper\nann;bo,one\nbo;cy,two\nann;cy,three\n")[0].network
    assert (len(network.links), list(network.ids[: network.n_sources])) == (6, ["ann", "bo", "cy"])


@pytest.mark.parametrize(
    "content",
    [
        "From: (Name),From: (Type),To: (Name),To: (Type),CC: (Name),CC: (Type)\n"
        "a@x.org,SMTP,b@x.org,SMTP,c@x.org,SMTP\n",
        "sender_email,to_emails,cc_emails\nAl (a@x.org),b@x.org,c@x.org\n",
        "Von;An;Kopie\na@x.org;b@x.org;c@x.org\n",
    ],
)
def test_copies_under_other_headers(read, rows, content):
    assert rows(read(content).network, columns=["source", "target"]) == [
        ("a@x.org", "b@x.org"),
        ("a@x.org", "c@x.org"),
    ]


def test_a_flag_on_a_few_ties_is_an_attribute(read):
    content = "source,target,strong\n" + lines((*tie, at % 2) for at, tie in enumerate(ties(NAMES)))
    assert read(content).summary().items() >= {"edges": 24, "edge_attributes": ["strong"]}.items()


@pytest.mark.parametrize("rest", ["1,2", "2020-01-01,2020-02-02"])
def test_numbers_in_a_row_are_no_numbered_header(read, rest):
    assert read(f"ann,bo,{rest}\ncy,di,{rest}\n", columns="source,target").summary()["edges"] == 2


def test_ratings_beside_nominations_are_no_targets(read, rows):
    content = "ego,alter,q1,q2\n" + lines(
        (*tie, 1 + at % 3, 1 + at % 5) for at, tie in enumerate(ties(COUNTED))
    )
    assert sorted(rows(read(content).network, columns=["source", "target"])) == ties(COUNTED)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0,1,0\n0,0,1\n1,1,0\n", (3, 4, True)),
        ("0 2 0 1\n0 0 3 0\n1 1 0 0\n0 0 5 0\n", (4, 6, True)),
        ("0 5 9 7\n5 0 3 0\n9 3 0 2\n7 0 2 0\n", (4, 5, False)),
        (",a,b,c,d\na\nb,1\nc,0,1\nd,1,0,0\n", (4, 3, False)),
        (",A,B,C\nann,1,2,3\nbo,4,5,1\ncy,2,2,2\ndi,1,1,1\n", (7, 12, True)),
    ],
)
def test_small_valued_and_half_filled_matrices(follow, content, expected):
    network = follow(content)[0].network
    assert (network.n_actors, len(network.links), network.directed) == expected


def test_codes_in_a_matrix(read):
    content = ",a,b,c,d\na,0,1,0,10\nb,1,0,1,10\nc,9,9,0,10\nd,10,10,10,0\n"
    assert "'9' (2), '10' (6)" in " ".join(read(content).notes)
    assert read(content, missing="9,10").summary().items() >= {"nodes": 4, "edges": 3}.items()


@pytest.mark.parametrize("content", [lines(TIED), matrix(COUNTED, [f"V{at}" for at in COUNTED])])
def test_a_matrix_with_a_bad_cell_is_no_edge_list(refusal, content):
    assert "'#REF!'" in refusal(content.replace(",0,0\n", ",#REF!,0\n", 1))


def test_an_actor_may_have_the_number_of_a_code(read):
    assert read(lines(ties(COUNTED)), missing="9").summary()["edges"] == 24


def test_mail(read, rows):
    content = (
        'From,To,Cc,Bcc\n"Lee, Ann <Ann@x.org>","Bo <bo@x.org>, cy@x.org",,\n'
        'bo@x.org,"""Lee, Ann"" <ann@X.org>; Di <Di@x.org>",cy@x.org,\ncy@x.org,,,ann@x.org\n'
    )
    network = read(content, labels="node,label\nANN@x.org,boss\ndi@x.org,clerk\n").network
    pairs = [f"{source[0]}{target[0]}" for source, target in rows(network)]
    assert pairs == ["ab", "ac", "bD", "ba", "bc", "ca"]
    assert rows(network, "labels") == [("Di@x.org", "clerk"), ("ann@x.org", "boss")]


def test_names_with_commas_are_split_at_semicolons_only(read):
    content = 'from,to\n"Lee, A","Kim, B; Roe, C"\n"Kim, B","Lee, D"\n"Roe, C","Kim, A"\n'
    assert read(content).summary().items() >= {"nodes": 5, "edges": 4}.items()


def test_a_doubtful_list_is_asked_about(follow):
    reading, stopped = follow("user,movie\nann,Up;Jaws\nbo,Jaws;Heat\ncy,Up;Heat\n")
    assert (stopped, list(reading.network.ids[3:])) == (True, ["Heat", "Jaws", "Up"])


def test_r_writes_round_numbers_with_exponents(read):
    network = read("from,to\n99999,1e+05\n100000,2e+05\n", labels="node,label\n2e+05,a\n").network
    assert list(network.ids) == ["100000", "200000", "99999"]


def test_an_id_may_start_like_a_comment(read):
    reading = read("source,target\nann,# 1 fan\n# 1 fan,bo\n# ann,bo\nbo,ann\n")
    assert reading.summary()["edges"] == 3
    assert "skipped a comment in line 4" in " ".join(reading.notes)


def test_a_comma_in_quotes_is_no_separator(read):
    assert read('Source Target Note\nann bo "x, y"\nbo cy "x, z"\ncy ann "w, y"\n').network.n_actors == 3


@pytest.mark.parametrize("word", ["Non orienté", "Ungerichtet", "No dirigida", "Undirected"])
def test_gephi_in_other_languages(read, word):
    summary = read(f"Source,Destination,Type\na,b,{word}\nb,c,{word}\n").summary()
    assert (summary["directed"], summary["tie_types"]) == (False, {})


MEMBERS = [("1", "1"), ("1", "2"), ("2", "2"), ("3", "1"), ("4", "3")]


@pytest.mark.parametrize(
    "content",
    [
        "person_id,board_id\n" + lines(MEMBERS),
        "userId,movieId,rating\n" + lines((*pair, 4) for pair in MEMBERS),
        "timestamp,user,item\n" + lines((at, *pair) for at, pair in enumerate(MEMBERS)),
        "user_id,item_id,timestamp,state_label,features\n"
        + lines((*pair, 5, 0, 0.1, 0.2) for pair in MEMBERS),
        "donor_id,charity_id\n" + lines(MEMBERS),
        "name,club\n" + lines(MEMBERS),
        "% bip unweighted\n" + lines(MEMBERS, " "),
        "%%MatrixMarket matrix coordinate pattern general\n4 3 5\n" + lines(MEMBERS, " "),
        ",1,2,3\n1,1,1,0\n2,0,1,0\n3,1,0,0\n4,0,0,1\n",
        "1 1 0\n0 1 0\n1 0 0\n0 0 1\n",
    ],
)
def test_two_modes_have_ids_of_their_own(follow, rows, content):
    network = follow(content, labels="node,label\n1,a\n", nodes="node,age\n2,30\n")[0].network
    assert rows(network, "links", ["source", "target"]) == MEMBERS
    assert list(network.nodes["mode"]) == ["source"] * 4 + ["target"] * 3
    assert (network.two_mode, list(network.labels["node"]), network.nodes["age"].count()) == (True, [0], 1)


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("userID,friendID", {}),
        ("paper,cited_paper", {}),
        ("lender_id,borrower_id", {}),
        ("user,item", {"one_mode": True}),
    ],
)
def test_one_mode(read, header, options):
    assert read(f"{header}\n{lines(MEMBERS)}", **options).network.n_actors == 4


WAVES = [[("a", "b"), ("b", "c"), ("c", "d")], [("a", "b"), ("d", "a")], [("a", "b")]]
LONG = [(*tie, wave) for wave, listed in enumerate(WAVES, 1) for tie in listed]
WIDE = lines(
    (*tie, *(int(tie in listed) for listed in WAVES)) for tie in dict.fromkeys(row[:2] for row in LONG)
)


@pytest.mark.parametrize(
    "content",
    [
        "ego,alter,wave\n" + lines(LONG),
        "ego,alter,Wave\n" + lines((source, target, f"W{wave}") for source, target, wave in LONG),
        "ego,alter,date,wave\n" + lines((*row[:2], f"2020-01-1{at}", row[2]) for at, row in enumerate(LONG)),
        "ego,alter,SurveyWave\n" + lines(LONG),
        "ego,alter,Time\n" + lines((source, target, f"T{wave}") for source, target, wave in LONG),
        "ego,alter,wave1,wave2,wave3\n" + WIDE,
        "ego,alter,t1,t2,t3\n" + WIDE,
        "i,j,year,ally\n"
        + lines((*tie, w, int((*tie, w) in LONG)) for w in (1, 2, 3) for tie in permutations("abcd", 2)),
    ],
)
def test_each_wave_stands_alone(follow, content):
    reading, _ = follow(content)
    assert [len(reading.network.before(wave).links) for wave in (1, 2, 3)] == [3, 2, 1]
    assert [wave["ties"] for wave in reading.summary()["waves"]] == [3, 2, 1]


def test_nominations_of_several_waves(read, rows):
    network = read("id,friend1_w1,friend2_w1,friend1_w2,friend2_w2\na,b,c,c,\nb,a,,,\nc,a,,b,\n").network
    assert rows(network, "links", ["source", "target"]) == [("a", "c"), ("b", "a"), ("c", "b")]
    assert rows(network, "absences") == [("b", 2, False)]


def test_a_file_for_each_wave(write):
    files = [write(lines(listed), f"t{number}.csv") for number, listed in zip((8, 9, 10), WAVES, strict=True)]
    network = read_network(sorted(files), waves=True)
    assert [len(network.before(wave).links) for wave in (1, 2, 3)] == [3, 2, 1]
    assert network.present(3).tolist() == [True, True, False, False]


def test_a_missing_answer_ends_nothing_and_leaving_does(write, rows):
    first = "0 1 0 0 0\n0 0 1 1 0\n1 0 0 0 0\n1 0 0 0 0\n0 0 0 0 0\n"
    second = "0 0 0 10 0\n9 0 9 10 9\n9 1 0 10 0\n10 10 10 0 10\n0 0 0 10 0\n"
    network = read_network([write(first, "1.dat"), write(second, "2.dat")], waves=True, missing=[9, 10])
    assert rows(network, "links", ["source", "target"]) == [("2", "3"), ("3", "1"), ("3", "2")]
    assert rows(network, "absences") == [("2", 2, False), ("4", 2, True)]
    assert network.before(1).n_actors == 5


def test_no_answer_in_a_long_table(read, rows):
    network = read("ego,alter,wave\n1,2,1\n2,3,1\n3,1,1\n1,3,2\n2,NA,2\n").network
    assert rows(network, "links", ["source", "target"]) == [("1", "3"), ("2", "3")]


def test_an_isolate_in_a_wave(read, rows):
    content = "ego,alter,wave\na,b,1\nc,a,1\na,b,2\n"
    assert "last wave: 'c'. To keep one" in " ".join(read(content).notes)
    network = read(content + "c,nobody,2\n").network
    assert (rows(network, "links", ["source", "target"]), rows(network, "absences")) == ([("a", "b")], [])
    assert list(network.ids) == ["a", "b", "c"]


def test_waves_named_in_words(refusal):
    assert "Number the waves" in refusal("ego,alter,wave\na,b,pre\nb,c,post\n")


def test_several_files_are_kinds_of_event(write, rows):
    calls = write("from,to,time,weight\na,b,1,5\n", "calls.csv")
    network = read_network([calls, write("t;from;to\n2;b;c\n", "texts.txt")])
    assert rows(network) == [("a", "b", 1, 5, "calls"), ("b", "c", 2, 1, "texts")]
    with pytest.raises(InputError, match="--relation"):
        read_network([calls, write("a,c\n", "friends.csv")])


def test_relations(write, rows):
    edges = write("from,to,time\na,b,1\nb,c,2\n")
    dated = pd.DataFrame({"source": ["a", "z"], "target": "c", "start": 1, "end": 2})
    network = read_network(
        edges, relations={"kin": write("b,a\n", "kin.csv"), "team": dated}, listed="mutual", fixed="KIN"
    )
    assert rows(network, "relations", ["source", "target", "relation", "until"]) == [
        ("a", "c", "team", 2),
        ("c", "a", "team", 2),
        ("a", "b", "kin", None),
        ("b", "a", "kin", None),
    ]
    assert (network.fixed, "1 unknown id: 'z'" in " ".join(network.notes)) == (("kin",), True)
    assert len(read_network(edges, relations=[write("b,a\n", "kin.csv")]).relations) == 1


def test_a_friend_list_that_names_each_pair_once(follow):
    options = {"tie_labels": "user_a,user_b\na,b\nb,c\n", "unlisted": "other", "positive": "friend"}
    reading, stopped = follow("source,target\na,b\nb,a\nb,c\nc,b\na,c\n", **options)
    assert (stopped, reading.summary()["tie_types"]) == (True, {"friend": 4, "other": 1})


@pytest.mark.parametrize(
    "header",
    ["onset,terminus,tail,head", "Start,End,Source,Target", "time,until,i,j", "start_year,end_year,u,v"],
)
@pytest.mark.parametrize("open_end", ["Inf", "present"])
def test_a_tie_that_ends_after_the_last_start_stands(read, rows, header, open_end):
    reading = read(f"{header}\n0,2,7,8\n1,5,8,9\n2,{open_end},9,7\n")
    assert rows(reading.network, "links", ["source", "target"]) == [("8", "9"), ("9", "7")]
    assert "Of 3 ties, 2 stand" in " ".join(reading.notes)


def test_from_and_to_may_be_dates(read, rows):
    assert rows(read("a,b,from,to\nx,y,1970-01-02,1970-01-04\n").network) == [("x", "y", 86_400, 259_200)]


def test_the_end_of_a_call_ends_no_tie(read, rows):
    content = "caller,callee,start,end\na,b,2020-01-01 10:00,2020-01-01 10:05\nb,c,2020-01-02 10:00,2020-01-02 10:01\n"
    assert rows(read(content).network, columns=["duration"]) == [(300,), (60,)]
    assert read(content, columns="until=end").summary()["edges"] == 1


def test_a_mistyped_year_is_named(read, refusal):
    content = "source,target,time\n" + lines((at, at + 1, f"2020-0{1 + at % 9}-01") for at in range(200))
    assert "line 202: '2099-01-01'" in refusal(content + "1,5,2099-01-01\n")
    assert read(content + "1,5,2099-01-01\n", time_format="dates").summary()["edges"] == 201


def test_networkx_adjacency_lists(tmp_path):
    graph = nx.karate_club_graph()
    nx.write_adjlist(graph, tmp_path / "club.adjlist")
    network = read_network(tmp_path / "club.adjlist", layout="lists", undirected=True)
    assert (network.n_actors, len(network.links)) == (34, 78)


@pytest.mark.parametrize("at", ["", "@"])
def test_mentions_in_a_cell(read, rows, at):
    network = read(f'source,target\n{at}cy,@ann @bo\n{at}ann,"@di, @cy"\n{at}bo,@ann\n').network
    pairs = [("ann", "cy"), ("ann", "di"), ("bo", "ann"), ("cy", "ann"), ("cy", "bo")]
    assert rows(network) == [(at + source, at + target) for source, target in pairs]


def test_hashtags_in_a_cell_are_items(read):
    network = read("ann,bo\nbo,cy\n", items="node,tag\nann,#art #jazz\nbo,New York\n").network
    assert sorted(network.items["item"]) == ["#art", "#jazz", "New York"]


def test_two_modes_under_unknown_headers(read, refusal):
    visits = [(at % 23 + 1, at * at % 7 + 1) for at in range(40)]
    numbered = "kunde,laden\n" + lines(visits)
    assert "--two-mode" in refusal(numbered)
    assert read(numbered, two_mode=True).network.n_actors == 27
    assert read(numbered, one_mode=True).network.n_actors == 23
    assert read("kunde,laden\n" + lines((f"k{one}", f"l{other}") for one, other in visits)).network.two_mode
    assert not read("wer,wen\n" + lines((at % 23, at * 5 % 23) for at in range(1, 40))).network.two_mode


@pytest.mark.parametrize(
    ("top", "option", "actors"),
    [(NAMES, "one_mode", 13), ([f"E{at}" for at in range(12)], "two_mode", 25)],
)
def test_a_column_of_0_and_1_beside_a_matrix(read, refusal, top, option, actors):
    content = beside(f"name,smoker,{','.join(top)}\n", lambda at, row: [NAMES[at], at % 2, *row])
    assert "'smoker' beside the matrix could be an attribute" in refusal(content)
    assert read(content, **{option: True}).network.n_actors == actors
