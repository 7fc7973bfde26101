"""The workflow inside another one, through the catalog's entry point, and with a profile."""

import re
import subprocess
import sys

import pytest
import yaml

from tiecast.config.paths import workflow_root

PARENT = """
rule mine:
    input: "networks/toy/behavior/predictions.csv"

module tiecast:
    snakefile: {snakefile!r}
    config: {{"output": "networks", "datasets": {{"toy": {{"source": {{"synthetic": {{}}}}}}}}}}
    {more}

use rule * from tiecast as tiecast_*
"""


def preview(folder, *arguments):
    command = [sys.executable, "-m", *arguments, "--dry-run"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def job_counts(said):
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", said, re.MULTILINE)}


def preview_parent(folder, more=""):
    (folder / "Snakefile").write_text(
        PARENT.format(snakefile=str(workflow_root() / "workflow/Snakefile"), more=more)
    )
    return preview(folder, "snakemake")


def test_as_a_module_it_makes_only_what_the_other_workflow_asks_for(tmp_path):
    stages = [
        "convert_dataset",
        "split_snapshots",
        "extract_dimensions",
        "classify_behavior",
        "fit_model",
        "apply_model",
        "conclude_study",
    ]
    assert job_counts(preview_parent(tmp_path)) == {"mine": 1, "total": 8} | {
        f"tiecast_{s}": 1 for s in stages
    }


def test_a_module_prefix_is_refused(tmp_path):
    assert "Set `output`" in preview_parent(tmp_path, 'prefix: "elsewhere"')


def test_the_catalogs_entry_point_runs_the_demo(tmp_path):
    said = preview(tmp_path, "snakemake", "--snakefile", workflow_root() / "workflow/Snakefile")
    assert job_counts(said)["conclude_study"] == 5
    assert job_counts(said)["write_report"] == 1


@pytest.mark.parametrize("snakefile", ["Snakefile", "workflow/Snakefile"])
def test_without_the_package_it_lints_as_the_catalog_does_and_a_run_asks_for_it(tmp_path, snakefile):
    hidden = "import sys; sys.modules['tiecast'] = None; from snakemake.cli import main; main()"
    command = [sys.executable, "-c", hidden, "--snakefile", workflow_root() / snakefile]
    subprocess.run([*command, "--lint"], cwd=tmp_path, check=True)
    refused = subprocess.run([*command, "--dry-run"], cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode and "pip install" in refused.stderr


def test_a_profile_is_found_from_where_the_command_was_typed(tmp_path):
    slurm = yaml.safe_load((workflow_root() / "workflow/profiles/slurm/config.yaml").read_text())
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/config.yaml").write_text(
        yaml.safe_dump({key: slurm[key] for key in ("config", "set-threads")})
    )
    demo = ["tiecast", "demo", "--out", "out", "--"]
    counts = job_counts(preview(tmp_path, *demo, "--profile=mine"))
    assert counts["classify_behavior"] == slurm["config"]["shards"] > 1
    assert set(slurm["set-threads"]) < {*counts, "score_tests"}
    assert "one of tiecast's: slurm" in preview(tmp_path, *demo, "--profile", "no-such-profile")
