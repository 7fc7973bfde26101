import csv

import pandas as pd
import pytest

from tiecast.errors import InputError
from tiecast.io import results as writer
from tiecast.io.results import StoredTables, write_tables
from tiecast.runtime.atomic import atomic_path, read_json, write_json, write_text


def test_a_failed_write_leaves_the_old_file_and_no_scraps(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(OSError, match="full"), atomic_path(tmp_path / "a.txt") as scratch:
        scratch.write_text("half")
        raise OSError("full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "old")]


def test_a_write_clears_what_a_killed_job_left(tmp_path):
    (tmp_path / ".partial-00000001-a[1].txt").write_text("half")
    write_text(tmp_path / "a[1].txt", "whole")
    assert [path.name for path in tmp_path.iterdir()] == ["a[1].txt"]


def test_text_reads_back_as_it_was_written(tmp_path):
    tables = {
        "plain": pd.DataFrame({"pattern": ["001", "NA", "nan", "-1"], "count": [1, 2, 3, 4]}),
        "risky": pd.DataFrame({"label": ["=1+1", "@x", "+a", "-2+3"], "kept": [True, False, True, True]}),
    }
    write_tables(tmp_path / "tables.json", tables)
    for name, table in StoredTables(tmp_path / "tables.json").items():
        pd.testing.assert_frame_equal(table, tables[name])
    assert pd.read_csv(tmp_path / "risky.csv")["label"].tolist() == ["'=1+1", "'@x", "'+a", "'-2+3"]
    assert not (tmp_path / "plain.parquet").exists()


def test_rounding_keeps_times_and_tiny_probabilities(tmp_path):
    write_tables(
        tmp_path / "tables.json", {"t": pd.DataFrame({"x": [1234567891.0, 1.23456789e-9, 1 / 3, 0.0]})}
    )
    assert (tmp_path / "t.csv").read_text().split() == ["x", "1234567891.0", "1.23457e-09", "0.333333", "0.0"]


def test_a_rewrite_removes_its_own_stale_files_and_no_others(tmp_path):
    table = pd.DataFrame({"x": [1]})
    write_tables(tmp_path / "tables.json", {"old": table})
    (tmp_path / "notes.csv").write_text("mine")
    write_tables(tmp_path / "tables.json", {"new": table})
    assert {path.name for path in tmp_path.glob("*.csv")} == {"new.csv", "notes.csv"}
    with pytest.raises(InputError, match=r"notes\.csv is in the way"):
        write_tables(tmp_path / "tables.json", {"notes": table})
    assert (tmp_path / "notes.csv").read_text() == "mine"


def test_a_later_format_is_refused(tmp_path):
    manifest = tmp_path / "tables.json"
    write_tables(manifest, {})
    write_json(manifest, read_json(manifest) | {"format_version": 99})
    with pytest.raises(InputError, match="Upgrade tiecast"):
        StoredTables(manifest)


def test_a_table_written_in_blocks_reads_back_whole_and_plain_text_is_not_quoted(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "CELLS_AT_ONCE", 4)
    monkeypatch.setattr(writer, "MANY_CELLS", 1)
    names = ["ann", "007", "Lee, Bo", 'the "boss"', "two\nlines", None, "Zoë"]
    table = pd.DataFrame({"node": names, "probability": [0.1, 0.7, 0.3, 0.7, 0.2, None, 0.9]})
    write_tables(tmp_path / "tables.json", {"predictions": table})
    with (tmp_path / "predictions.csv").open(newline="", encoding="utf-8") as file:
        assert [row["node"] or None for row in csv.DictReader(file)] == names
    assert (tmp_path / "predictions.csv").read_bytes().startswith(b"node,probability\nann,0.1\n007,0.7\n")
