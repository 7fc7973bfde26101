import os
import subprocess
import sys

from tiecast.runtime.kernels import map_ranges
from tiecast.runtime.randomness import derive_seed

KERNEL = "from tiecast.runtime.kernels import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


def test_editing_a_callee_in_another_file_recompiles_its_caller(tmp_path):
    (tmp_path / "outer.py").write_text(KERNEL.format("from inner import inner", "outer", "inner()"))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for value in (1, 2):
        (tmp_path / "inner.py").write_text(KERNEL.format("", "inner", value))
        command = [sys.executable, "-B", "-c", "from outer import outer; print(outer())"]
        assert int(subprocess.check_output(command, cwd=tmp_path, env=environment)) == value
    assert list((tmp_path / "cache").rglob("*.nbi"))
    assert not (tmp_path / "__pycache__").exists()


def test_ranges_cover_the_count_in_order():
    assert map_ranges(lambda start, stop: (start, stop), 7, 3) == [(0, 3), (3, 6), (6, 7)]


def test_a_seed_depends_on_each_part_of_its_name():
    names = [(0, "a", "b"), (0, "ab"), (1, "a", "b"), (0, "b", "a")]
    assert len({derive_seed(*name) for name in names}) == len(names)
