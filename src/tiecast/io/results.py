"""Folders of tables: exact Parquet files, and CSV files that are safe to open in a spreadsheet."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from tiecast.io.text_columns import plain
from tiecast.runtime.arrays import blocks
from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.folders import claim_files, read_manifest, write_manifest

PERSONAL_TABLES = frozenset({"predictions", "candidates", "label_next", "pairs", "fading", "highlights"})
"""The tables that name actors. They always get a Parquet twin, and never enter the reference results."""

DIGITS = 6
MANY_CELLS, CELLS_AT_ONCE = 100_000, 200_000
ROWS_AT_ONCE = 250_000
FORMULA = r"\s*[=+\-@]|[\t\r]"
PLAIN_NUMBER = r"[+-]?\d+(?:\.\d+)?"


Table: TypeAlias = pd.DataFrame | Iterable[pd.DataFrame]
"""A table, or one too long to hold, as at least one block of its rows."""


@dataclass(frozen=True)
class ParquetBlocks:
    """The rows of Parquet files end to end, in the same blocks however the files divide them."""

    files: Sequence[Path]

    def __iter__(self) -> Iterator[pd.DataFrame]:
        files = [file for file in self.files if parquet.read_metadata(file).num_rows] or self.files[:1]
        held = parquet.read_schema(files[0]).empty_table()
        for file in files:
            for batch in parquet.ParquetFile(file).iter_batches(ROWS_AT_ONCE, use_threads=False):
                held = pa.concat_tables([held, pa.table(batch)])
                if len(held) > ROWS_AT_ONCE:
                    yield held[:ROWS_AT_ONCE].to_pandas()
                    held = held[ROWS_AT_ONCE:]
        yield held.to_pandas()


def _blocks_of(table: Table) -> Iterator[pd.DataFrame]:
    """An empty block may lack the types of the others, so it is given only if no block has rows."""
    filled = False
    for block in [table] if isinstance(table, pd.DataFrame) else table:
        if len(block):
            filled = True
            yield block
    if not filled:
        yield block


def write_parquet(path: Path, table: Table) -> None:
    parts = (pa.Table.from_pandas(block, preserve_index=False) for block in _blocks_of(table))
    first = next(parts)
    with atomic_path(path) as scratch, parquet.ParquetWriter(scratch, first.schema) as writer:
        for part in chain([first], parts):
            writer.write_table(part.cast(first.schema))


def write_frames(manifest: Path, frames: Mapping[str, Table], **facts: Any) -> None:
    names = [f"{name}.parquet" for name in frames]
    claim_files(manifest.parent, names)
    for name, frame in zip(names, frames.values(), strict=True):
        write_parquet(manifest.with_name(name), frame)
    write_manifest(manifest, names, **facts)


def read_frames(manifest: Path, without: str = "") -> dict[str, pd.DataFrame]:
    return {
        Path(name).stem: pd.read_parquet(manifest.with_name(name))
        for name in read_manifest(manifest)["files"]
        if Path(name).stem != without
    }


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]


def _are_formulas(texts: pd.Series) -> pd.Series:
    """Which texts a spreadsheet would run."""
    suspects = (texts := texts.astype("str")).str.match(FORMULA)
    return suspects & ~texts.str.fullmatch(PLAIN_NUMBER) if suspects.any() else suspects


def defused(texts: pd.Series) -> pd.Series:
    """With an apostrophe before each text that a spreadsheet would run."""
    formulas = _are_formulas(texts := plain(texts).astype("str"))
    return texts.mask(formulas, "'" + texts) if formulas.any() else texts


def _rounded(numbers: pd.Series) -> pd.Series:
    """To `DIGITS` significant digits, but never coarser than a whole number, so that times survive."""
    values = numbers.to_numpy(dtype=float, na_value=np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 10.0 ** np.clip(DIGITS - 1 - np.floor(np.log10(np.abs(values))), 0, 22)
    return pd.Series(np.round(values * scale) / scale, index=numbers.index)


def write_csv(path: Path, table: Table, exact: bool = False) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        for part in _blocks_of(table):
            if not file.tell():
                # The two writers spell numbers differently, so the first block chooses for all.
                small = part.size < MANY_CELLS
                header = list(defused(part.columns.to_series()))
                part.head(0).to_csv(file, index=False, header=header, lineterminator="\n")
            for block in blocks(len(part), CELLS_AT_ONCE // max(part.shape[1], 1) or 1):
                rows = _as_shown(part.iloc[block], exact)
                if small:
                    rows.to_csv(file, index=False, header=False, lineterminator="\n")
                else:
                    file.write(_csv_by_arrow(rows))


def _as_shown(rows: pd.DataFrame, exact: bool) -> pd.DataFrame:
    changed = {name: defused(rows[name]) for name in _text_columns(rows)}
    changed |= {name: rows[name].astype("str") for name in rows.select_dtypes("bool")}
    changed |= {name: _rounded(rows[name]) for name in (() if exact else rows.select_dtypes("floating"))}
    return pd.DataFrame({name: changed.get(name, rows[name]) for name in rows}, copy=False)


def _csv_by_arrow(rows: pd.DataFrame) -> pa.Buffer:
    """Arrow is many times faster than pandas, but it quotes either all text or none."""
    table, text = pa.Table.from_pandas(rows, preserve_index=False, nthreads=1), pa.BufferOutputStream()
    try:
        csv.write_csv(table, text, csv.WriteOptions(include_header=False, quoting_style="none"))
    except pa.ArrowInvalid:  # A cell needs quotes.
        csv.write_csv(table, text := pa.BufferOutputStream(), csv.WriteOptions(include_header=False))
    return text.getvalue()


def write_tables(manifest: Path, tables: Mapping[str, pd.DataFrame | ParquetBlocks], **facts: Any) -> None:
    """A CSV per table and, where that does not hold the text exactly, a Parquet twin that does."""
    heads = {name: next(_blocks_of(table)) for name, table in tables.items()}
    text_columns = {name: _text_columns(table) for name, table in heads.items()}
    twins = [
        name
        for name, table in heads.items()
        if name in PERSONAL_TABLES
        or any(
            _are_formulas(texts).any()
            for texts in (table.columns.to_series(), *map(table.get, text_columns[name]))
        )
    ]
    names = [f"{name}.csv" for name in tables] + [f"{name}.parquet" for name in twins]
    claim_files(manifest.parent, names)
    for name, table in tables.items():
        write_csv(manifest.with_name(f"{name}.csv"), table)
    for name in twins:
        write_parquet(manifest.with_name(f"{name}.parquet"), tables[name])
    write_manifest(manifest, names, **facts, text_columns=text_columns)


class StoredTables(Mapping[str, pd.DataFrame]):
    """What `write_tables` wrote, each table read when it is first asked for."""

    def __init__(self, manifest: Path) -> None:
        self.folder = manifest.parent
        self.facts = read_manifest(manifest)
        self._read: dict[str, pd.DataFrame] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self.facts["text_columns"])

    def __len__(self) -> int:
        return len(self.facts["text_columns"])

    def __contains__(self, name: object) -> bool:
        return name in self.facts["text_columns"]

    def count_rows(self, name: str) -> int:
        """Of a personal table, without reading it."""
        return parquet.read_metadata(self.folder / f"{name}.parquet").num_rows

    def __getitem__(self, name: str) -> pd.DataFrame:
        types = dict.fromkeys(self.facts["text_columns"][name], "str")
        if name not in self._read:
            self._read[name] = (
                pd.read_parquet(self.folder / f"{name}.parquet")
                if f"{name}.parquet" in self.facts["files"]
                else pd.read_csv(
                    self.folder / f"{name}.csv", dtype=types, keep_default_na=False, na_values=[""]
                )
            )
        return self._read[name]
