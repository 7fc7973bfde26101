"""Files are read in blocks, and where a block ends must change nothing."""

import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiecast.errors import InputError
from tiecast.io import account, files, formats, limits, table, text_columns
from tiecast.network import build

ROWS = "".join(f"a{at % 7},b{at % 5}\n" for at in range(30))
HEADED = "source,target\n" + ROWS
TIMED = "source,target,time\n" + "".join(f"a{at % 7},b{at % 5},2024-01-{at + 1:02}\n" for at in range(30))
NOTED = "source,target,note\n" + ROWS.replace("\n", ",x\n")


@pytest.fixture
def in_tiny_blocks(monkeypatch):
    def shrink(most_categories=100):
        monkeypatch.setattr(files, "BLOCK_BYTES", 40)
        monkeypatch.setattr(table, "BLOCK_ROWS", 10)
        monkeypatch.setattr(build, "BLOCK_ROWS", 4)
        monkeypatch.setattr(account, "ROWS_IN_ONE_PART", 1)
        monkeypatch.setattr(text_columns, "FEWEST_ROWS_CODED_AT_ONCE", 1)
        monkeypatch.setattr(text_columns, "MOST_CATEGORIES", most_categories)

    return shrink


LATE_EVIDENCE = {
    "windows-1252": ((HEADED + "Zoë,b1\n").encode("cp1252"), ("Zoë", "b1")),
    "utf-8": (HEADED + "Иван,b1\n", ("Иван", "b1")),
    "utf-16": ((HEADED + "上海,b1\n").replace("\n", "\r\n").encode("utf-16"), ("上海", "b1")),
    "gzip": (gzip.compress((HEADED + "z,b1").encode()), ("z", "b1")),
    "long preamble": ("# About this file\n" * 9 + HEADED + "z,b1\n", ("z", "b1")),
    "comment": (HEADED + '# said "no, twice, to it\n\nz,b1\n', ("z", "b1")),
    "padding": (HEADED + ' z , "b1"\n', ("z", "b1")),
    "header again": (HEADED + HEADED + "z,b1\nTotal,\n", ("z", "b1")),
    "list": (HEADED + "z,b1;b2\n", ("z", "b2")),
    "short row": (NOTED + "z,b1\n", ("z", "b1", None)),
    "cell of many lines": (NOTED + 'z,b1,"' + "c,d,e\n" * 20 + 'f"\n', ("z", "b1", "c,d,e\n" * 20 + "f")),
    "new key": (ROWS.replace(",", " ").replace("\n", " {}\n") + "z b1 {'weight': 2}\n", ("z", "b1", 2)),
    "offset": (TIMED + "z,b1,2024-02-01T01:00+01:00\n", ("z", "b1", 1706745600)),
    "spelling": (NOTED.replace("note", "label") + "z,b1,X\n", ("z", "b1", "x")),
}


@pytest.mark.parametrize(("content", "tie"), LATE_EVIDENCE.values(), ids=LATE_EVIDENCE)
def test_evidence_in_the_last_block(read, rows, in_tiny_blocks, content, tie):
    whole = read(content)
    expected = rows(whole.network), whole.notes
    in_tiny_blocks(most_categories=6)
    pieces = read(content)
    assert (rows(pieces.network), pieces.notes) == expected
    assert tie in expected[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (NOTED + 'z,b1,"two\nlines"\n\n' + ROWS + ",b1,x\n", "line 65: the source is empty"),
        (NOTED + 'z,b1,"open\n' + ROWS, "line 32: a quotation mark"),
        (HEADED + "a,b,c,d\n", "line 32: 'd' stands beyond"),
        (("Zoë,b1\n" + ROWS).encode() + b"Zo\xeb,b2\n", "save the file as UTF-8"),
    ],
    ids=range(4),
)
def test_faults_in_a_late_block(refusal, in_tiny_blocks, content, cause):
    in_tiny_blocks()
    assert cause in refusal(content)


def test_parquet_in_batches(read, rows, in_tiny_blocks, tmp_path):
    frame = pd.DataFrame({"source": range(25), "target": np.arange(1.0, 26), "weight": [1e15] * 24 + [0.5]})
    frame.to_parquet(tmp_path / "edges.parquet", row_group_size=7)
    in_tiny_blocks()
    expected = sorted((str(at), str(at + 1), weight) for at, weight in frame["weight"].items())
    assert rows(read(tmp_path / "edges.parquet").network) == expected


@given(st.lists(st.lists(st.none() | st.text("ab é", max_size=10), min_size=1), min_size=1, max_size=5))
def test_gathered_cells_are_the_trimmed_values(in_tiny_blocks, blocks):
    in_tiny_blocks(most_categories=4)
    cells = text_columns.gathered({0: pa.chunked_array([block], pa.string())} for block in blocks)
    assert cells[0].tolist() == [(value or "").strip() for block in blocks for value in block]


def test_rows_are_counted_before_a_huge_file_is_parsed(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 20)
    monkeypatch.delattr(formats, "read_delimited")
    with pytest.raises(InputError, match="20 rows"):
        read(HEADED)
