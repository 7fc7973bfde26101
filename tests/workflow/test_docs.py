import re
import shlex
import subprocess
import sys

import pytest

from tiecast.config.paths import workflow_root

PAGES = sorted([workflow_root() / "README.md", *workflow_root().glob("docs/*.md")])


@pytest.mark.parametrize("name", ["tutorial", "api"])
def test_the_examples_run_in_order(cli, name, tmp_path):
    text = (workflow_root() / "docs" / f"{name}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL)
    assert blocks
    for language, block in blocks:
        if language == "python":
            subprocess.run([sys.executable, "-c", block], cwd=tmp_path, check=True)
        else:
            cli(*shlex.split(block)[1:], cwd=tmp_path)
    for path in re.findall(r"^\| `(\S+[/.]\S*)` \|", text.partition("| Under `out/`")[2], re.MULTILINE):
        assert list((tmp_path / "out").glob(path)), path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
