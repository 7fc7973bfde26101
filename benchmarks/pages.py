"""The explorer and the export on 10,312 actors, with ten made-up predictions per actor in each of three lists."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import Result, main, timed
from playwright.sync_api import sync_playwright

import tiecast
from tiecast.config.layout import Layout
from tiecast.config.run import RunSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.io.results import write_tables
from tiecast.io.storage import save_dataset
from tiecast.report.explorer import write_explorer
from tiecast.report.export import write_export
from tiecast.report.overview import write_overview
from tiecast.studies.base import actors_of

NAME, TOP = "blogcatalog", 10


def stored_run(folder: Path) -> RunSettings:
    network, layout, rng = actors_of(tiecast.load(NAME)), Layout(folder), np.random.default_rng(0)
    save_dataset(network, layout.network(NAME))
    DimensionStore().save([network], layout.dimensions(NAME))
    actors = network.ids.repeat(TOP)
    for study in ("behavior", "links", "interactions"):
        if study == "behavior":
            rows = pd.DataFrame({"node": actors, "label": rng.choice(network.labels["label"], len(actors))})
        else:
            rows = pd.DataFrame({"source": actors, "target": rng.permutation(actors)})
        counts = rng.geometric(0.1, (len(actors), 3))
        reasons = [f"{a} common neighbours; {b} recent events; {c} shared interests" for a, b, c in counts]
        rows = rows.assign(probability=rng.beta(0.5, 20, len(actors)), reason=reasons)
        write_tables(layout.tables(NAME, study), {"predictions": rows})
    own = {"studies": ["behavior", "links", "interactions"]}
    return RunSettings.model_validate({"output": folder, "datasets": {NAME: own}})


def in_browser(page_path: Path) -> Iterator[Result]:
    with sync_playwright() as driver:
        options = {"executable_path": shutil.which("chromium"), "chromium_sandbox": os.geteuid() != 0}
        page = driver.chromium.launch(**options, args=["--disable-gpu"]).new_page()  # type: ignore[arg-type]
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        page.goto(page_path.as_uri())
        page.wait_for_selector("body[data-ready]")
        seconds = float(page.get_attribute("body", "data-ready") or "inf") / 1000
        used = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
        measured = f"{seconds:.1f} s; the page's process used {used['ProcessTime']:.1f} s of CPU"
        yield Result(
            "Open it in Chromium without a GPU, until it is drawn", "under 3 s", measured, seconds < 3
        )


def run() -> Iterator[Result]:
    with TemporaryDirectory() as scratch:
        settings = stored_run(Path(scratch))
        layout = Layout(settings.output)
        steps = {
            "Describe and draw the network": lambda: write_overview(
                layout.network(NAME), 0, layout.overview(NAME)
            ),
            "Write `explore.html`": lambda: write_explorer(settings),
            "Write the GraphML and the embeddings": lambda: write_export(settings, NAME),
        }
        for work, step in steps.items():
            yield Result(f"{work}, {NAME}", "", f"{timed(step, 1, time.process_time)[1]:.1f} s of CPU", None)
        megabytes = layout.explorer.stat().st_size / 1e6
        yield Result("The size of `explore.html`", "under 20 MB", f"{megabytes:.1f} MB", megabytes < 20)
        yield from in_browser(layout.explorer)


if __name__ == "__main__":
    main(run)
