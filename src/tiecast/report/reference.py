"""Keep a run's aggregates as the reference, and compare another run with them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from tiecast.config.layout import Layout
from tiecast.runtime.atomic import atomic_path, read_json, write_json
from tiecast.runtime.folders import LEDGER, claim_files
from tiecast.runtime.tables import PERSONAL_TABLES, StoredTables, write_tables

UNKEPT = PERSONAL_TABLES | {"folds"}
ABSOLUTE_TOLERANCE = 0.002
RELATIVE_TOLERANCE = 0.01
# On a small test set, one case that changes sides moves a score by a sliver of its interval.
SHARE_OF_INTERVAL = 0.05
INTERVAL_SLACK = 4
# These turn a change in the last digit into another factorisation or another tree.
SENSITIVE_METHODS = "Block model|Rotation Forest"
SENSITIVE_SLACK = 5
# Bins and solvers' traces jump when one case or step does; what they lead to is compared elsewhere.
DIAGNOSTICS = ("reliability", "learning", "propagation")
FIGURE_COLOURS = 48
NAMING_COLUMNS = ("repeat",)


def copy_tables(source: Path, destination: Path) -> None:
    """Copy a folder of tables, without those that name actors or that list every split."""
    tables = StoredTables(source)
    facts = {name: tables.facts[name] for name in ("blocked", "headline", "baseline") if name in tables.facts}
    write_tables(destination, {name: tables[name] for name in tables if name not in UNKEPT}, **facts)


def keep_as_reference(run: Path, reference: Path) -> None:
    """Replace what `reference` holds with the run's aggregate tables, its figures as small PNGs, and its costs."""
    for ledger in list(reference.rglob(LEDGER)):
        claim_files(ledger.parent, [])
        ledger.with_name("tables.json").unlink(missing_ok=True)
        ledger.unlink()
    for manifest in [Layout(run).summary, *run.glob("*/*/tables.json")]:
        folder = reference / manifest.parent.relative_to(run)
        copy_tables(manifest, folder / manifest.name)
        figures = sorted(manifest.parent.glob("figures/*.png"))
        claim_files(folder / "figures", [figure.name for figure in figures])
        for figure in figures:
            with Image.open(figure) as image, atomic_path(folder / "figures" / figure.name) as scratch:
                image.convert("RGB").quantize(FIGURE_COLOURS, Image.Quantize.FASTOCTREE).save(
                    scratch, optimize=True
                )
    record = read_json(Layout(run).record)
    write_json(Layout(reference).record, {key: value for key, value in record.items() if key != "config"})


def differences(reference: Mapping[str, pd.DataFrame], fresh: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    """A line for each table, row or number that is missing, extra, undefined or beyond the tolerance."""
    for name in sorted({*reference, *fresh} - UNKEPT):
        if name not in reference or name not in fresh:
            yield f"{name}.csv is {'missing' if name in reference else 'not in the reference'}"
        elif list(reference[name]) != list(fresh[name]):
            yield f"{name}.csv has the columns {', '.join(fresh[name])}, not {', '.join(reference[name])}"
        elif name in DIAGNOSTICS:
            if fresh[name].isna().any(axis=None):
                yield f"{name}.csv holds a NaN"
        else:
            yield from (f"{name}.csv, {line}" for line in _table_differences(reference[name], fresh[name]))


def _named_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The numbers, with each row named by its text cells and its place among the rows that share them."""
    table = table.drop(columns="seconds", errors="ignore")
    naming = [
        name for name in table if name in NAMING_COLUMNS or not pd.api.types.is_numeric_dtype(table[name])
    ]
    names = pd.Series([" / ".join(map(str, row)) or "row" for row in table[naming].to_numpy()], dtype="str")
    place = names.groupby(names).cumcount() + 1
    names = names.mask(place > 1, names + " #" + place.astype("str"))
    return table.drop(columns=naming).astype(float).set_axis(names)


def _table_differences(reference: pd.DataFrame, fresh: pd.DataFrame) -> Iterator[str]:
    old, new = _named_rows(reference), _named_rows(fresh)
    yield from (f"{row}: missing" for row in old.index.difference(new.index))
    yield from (f"{row}: not in the reference" for row in new.index.difference(old.index))
    old, new = old.align(new, join="inner")
    slack = np.outer(
        np.where(old.index.str.contains(SENSITIVE_METHODS), SENSITIVE_SLACK, 1),
        np.where(old.columns.str.endswith(("_low", "_high", "_error")), INTERVAL_SLACK, 1),
    )
    width = np.nan_to_num(old.get("ci_high", 0) - old.get("ci_low", 0)).reshape(-1, 1)
    allowed = slack * (ABSOLUTE_TOLERANCE + SHARE_OF_INTERVAL * width)
    moved = ~np.isclose(new, old, rtol=RELATIVE_TOLERANCE, atol=allowed)
    for row, column in np.argwhere(moved):
        yield f"{old.index[row]}: {old.columns[column]} was {old.iat[row, column]:g} and is {new.iat[row, column]:g}"
