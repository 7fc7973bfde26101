import pytest

from tiecast.datasets.factor_text import read_ready_graph
from tiecast.errors import InputError

VARIABLES = "+1 a:1 b:c:0.5\n?0 a:-2\n+0\n?1 d:1\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "graph.txt").write_bytes(text.encode(encoding))
        return read_ready_graph(tmp_path / "graph.txt", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        VARIABLES + "#edge 0 1 same\n#triangle 3 1 2 1\n#triangle 0 1 2 0\n",
        VARIABLES + "#edge 1 2 same\n#triangle 4 2 3 1\n#triangle 1 2 3 0",
        "\ufeff\r\n"
        + VARIABLES
        + "\r\n#EDGE  0 1 same \r\n#triangle\t3\t1\t2\t1\r\n#triangle 0 1 2 0\r\n\r\n",
    ],
    ids=["from 0", "from 1", "as Windows saves it"],
)
def test_reads_variables_attributes_and_factors(read, text):
    graph = read(text)
    assert graph.positive == "1"
    assert graph.variables.to_numpy().tolist() == [["1", True], ["0", False], ["0", True], ["1", False]]
    assert graph.attributes.to_numpy().tolist() == [[0, "a", 1], [0, "b:c", 0.5], [1, "a", -2], [3, "d", 1]]
    assert graph.factors.to_numpy().tolist() == [
        [0, 1, -1, "same", False],
        [3, 1, 2, "triangle_1", True],
        [0, 1, 2, "triangle_0", False],
    ]


def test_a_graph_may_have_no_factors(read):
    graph = read("+yes\n?no\n")
    assert (len(graph.variables), len(graph.attributes), len(graph.factors), graph.positive) == (
        2,
        0,
        0,
        None,
    )


def test_unsettled_numbering_is_not_guessed(read):
    text = VARIABLES + "#edge 1 2 same\n"
    with pytest.raises(InputError, match=r"from 0 or from 1.*first_index"):
        read(text)
    assert [read(text, first_index=start).factors["first"][0] for start in (0, 1)] == [1, 0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 a:1", "starts with"),
        ("+ a:1", "starts with"),
        ("+1 a", "name:number"),
        ("+1 a:0,5", "name:number"),
        ("+1 a:nan", "name:number"),
        ("#edge 0 1", "a factor is"),
        ("#edge 0 -1 same", "a factor is"),
        ("#square 0 1 2 3 same", "a factor is"),
        ("#edge 1 1 same", "same variable twice"),
        ("#triangle 0 1 2 7", "type is 0, 1 or 2"),
        ("#edge 0 4 same", "no variable 4; they run from 0 to 3"),
        ("#edge 1 99999999999 same", "no variable 99999999999"),
    ],
)
def test_a_bad_line_is_named(read, line, cause):
    with pytest.raises(InputError, match=f"graph.txt, line 5: .*{cause}"):
        read(VARIABLES + line)


def test_an_unusable_file_is_named(read, tmp_path):
    with pytest.raises(InputError, match="no variables"):
        read("\n")
    with pytest.raises(InputError, match="not UTF-8"):
        read(VARIABLES, "utf-16")
    with pytest.raises(InputError, match="Cannot read"):
        read_ready_graph(tmp_path / "absent.txt")
