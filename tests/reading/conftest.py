import pytest

from tiecast.config.inputs import InputSettings
from tiecast.errors import InputError
from tiecast.io.read import read_input


@pytest.fixture
def write(tmp_path):
    def write(content, name="edges.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    """Read edges, and tables beside them, from their content or a path."""

    def read(edges, **options):
        for name in {"labels", "nodes", "tie_labels"} & options.keys():
            options[name] = write(options[name], f"{name}.csv")
        if isinstance(options.get("items"), str):
            options["items"] = (str(write(options["items"], "items.csv")),)
        path = write(edges) if isinstance(edges, str | bytes) else edges
        return read_input(InputSettings(edges=path, **options))

    return read


@pytest.fixture
def refusal(read):
    def refusal(edges, **options):
        with pytest.raises(InputError) as caught:
            read(edges, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def rows():
    """A network's table as tuples, with ids in place of row numbers and None where a value is missing."""

    def rows(network, table="events", columns=None):
        frame = getattr(network, table)
        ends = [name for name in ("source", "target", "node") if name in frame and table != "nodes"]
        frame = frame.assign(**{name: network.ids[frame[name]].array for name in ends})
        frame = frame[list(columns or frame.columns)].astype(object)
        return list(frame.where(frame.notna(), None).itertuples(index=False, name=None))

    return rows
