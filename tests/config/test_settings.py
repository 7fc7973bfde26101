import pytest
import yaml

from tiecast.config.catalogue import find_entry
from tiecast.config.description import manual_text, schema_text
from tiecast.config.paths import workflow_root
from tiecast.config.run import folder_name
from tiecast.config.validation import packaged_yaml
from tiecast.errors import InputError
from tiecast.pipeline.plan import Plan
from tiecast.pipeline.sources import code_behind


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"sed": 1}, "sed: unknown key. The keys here are .*seed"),
        ({"top": 0}, "top: 0 is not accepted. It must be at least 1 and at most 1000"),
        (
            {"snapshots": {"share": 0.9}},
            "snapshots.share: 0.9 is not accepted. It must be above 0 and at most 0.4",
        ),
        ({"snapshots": {"horizon": "soon"}}, "snapshots.horizon: 'soon' is not accepted.*such as 30d"),
        ({"datasets": {"ppi": {"studies": ["tie"]}}}, "datasets.ppi.studies: 'tie' is not accepted.*'ties'"),
        ({"datasets": {"ppi": {"links": {"x": 1}}}}, "datasets.ppi.links.x: unknown key"),
        ({"datasets": {"pi": None}}, "no public dataset is called 'pi'; there are .*ppi"),
        (
            {"datasets": {"slashdot": {"ties": {"transfer_from": ["ppi"]}}}},
            "'ppi' must be another of `datasets`",
        ),
    ],
)
def test_a_mistake_names_its_key_and_what_is_accepted(config, message):
    with pytest.raises(InputError, match=message) as error:
        Plan.of(config)
    assert len(str(error.value).splitlines()) == 2


def test_a_dataset_overrides_shared_settings_key_by_key():
    config = {
        "snapshots": {"intervals": 3, "share": 0.2},
        "datasets": {"ppi": {"snapshots": {"share": 0.05}}},
    }
    datasets = Plan.of(config).settings.datasets
    assert list(datasets) == ["ppi"]
    assert (datasets["ppi"].snapshots.intervals, datasets["ppi"].snapshots.share) == (3, 0.05)


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("my 'mail'", "my 'mail'"),
        ("a{b}", "a(b)"),
        ("summary", "summary-network"),
        ("..", "network"),
        ("net<v2> a<b", "net(v2) a<b"),
    ],
)
def test_a_file_name_becomes_a_safe_folder_name(name, folder):
    assert folder_name(name) == folder == folder_name(folder)


def test_a_job_depends_on_its_own_studys_code_alone():
    files = code_behind(workflow_root() / "scripts" / "evaluate_study.py", "tiecast.studies.ties.study")
    folders = {file.parent.name for file in files}
    assert {"ties", "factorgraph", "evaluation"} <= folders
    assert not {"behavior", "links", "closure", "report", "figures"} & folders


def test_the_schema_and_the_manual_are_current():
    manual = (workflow_root() / "config/README.md").read_text(encoding="utf-8")
    assert manual == manual_text(manual), "run `make config`"
    assert (workflow_root() / "workflow/schemas/config.schema.yaml").read_text() == schema_text(), (
        "run `make config`"
    )
    example = yaml.safe_load(manual.split("```yaml")[1].split("```")[0])
    assert ("contacts", "links") in Plan.of(example).studies


@pytest.mark.parametrize("name", ["paper.yaml", "large.yaml"])
def test_each_paper_dataset_runs_only_studies_that_it_suits(name):
    for dataset, study in Plan.of(packaged_yaml(name)).predictive:
        assert study in find_entry(dataset).studies
