import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tiecast.config.paths import workflow_root

DOCS = workflow_root() / "docs"
PAGES = sorted([workflow_root() / "README.md", *DOCS.rglob("*.md")])
WORKED = [DOCS / "tutorial.md", DOCS / "api.md", *sorted(DOCS.glob("guides/*.md"))]


@pytest.mark.parametrize("page", WORKED, ids=lambda page: page.stem)
def test_the_examples_run_in_order(page, request, tmp_path, monkeypatch):
    """Python blocks share their names, and one that starts with `# NAME.py` is that file."""
    if page.parent.name == "guides":
        monkeypatch.setenv("TIECAST_MIRROR", str(request.getfixturevalue("mirror")))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    blocks = re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL)
    assert blocks
    for language, block in blocks:
        if language == "sh":
            subprocess.run(["bash", "-euo", "pipefail", "-c", block], check=True)
        elif file := re.match(r"# (\w+\.py)\n", block):
            Path(file[1]).write_text(block, encoding="utf-8")
        else:
            exec(compile(block, page, "exec"), names)
    for path in re.findall(r"^\| `(\S+[/.]\S*)` \|", text.partition("| Under `out/`")[2], re.MULTILINE):
        assert list((tmp_path / "out").glob(path)), path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
