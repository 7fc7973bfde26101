"""Keep a run's aggregates as the reference."""

from pathlib import Path

from PIL import Image

from tiecast.config.layout import Layout
from tiecast.io.results import PERSONAL_TABLES, StoredTables, write_tables
from tiecast.runtime.atomic import atomic_path, read_json, write_json
from tiecast.runtime.folders import LEDGER, claim_files

UNKEPT = PERSONAL_TABLES | {"folds"}
UNKEPT_FACTS = ("format_version", "files", "text_columns", "network", "figures")
FIGURE_COLOURS = 48


def copy_tables(source: Path, destination: Path) -> None:
    """Copy a folder of tables, without those that name actors or that list every split."""
    tables = StoredTables(source)
    facts = {name: fact for name, fact in tables.facts.items() if name not in UNKEPT_FACTS}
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
