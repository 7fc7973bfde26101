"""Tang and Liu's two layouts of an undirected network with group labels. Both count from 1."""

import zipfile
import zlib
from pathlib import Path, PurePosixPath

import pandas as pd
from scipy import io, sparse

from tiecast.errors import InputError
from tiecast.network.build import build_network
from tiecast.network.network import Network

ZIP_MEMBERS = {"edges.csv": ["source", "target"], "nodes.csv": ["node"], "group-edges.csv": ["node", "label"]}


def convert_mat(path: Path) -> Network:
    matrices = io.loadmat(path, spmatrix=False)
    source, target = sparse.triu(matrices["network"]).nonzero()
    member, group = matrices["group"].nonzero()
    return build_network(
        pd.DataFrame({"source": source + 1, "target": target + 1}),
        nodes=pd.DataFrame({"node": range(1, matrices["network"].shape[0] + 1)}),
        labels=pd.DataFrame({"node": member + 1, "label": group + 1}),
        directed=False,
    )


def convert_zip(path: Path) -> Network:
    # No checksum vouches for Flickr's or YouTube's archive, so anything may be in this file.
    try:
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(member).name: member for member in archive.namelist()}
            edges, nodes, labels = (
                pd.read_csv(archive.open(members[name]), names=columns, dtype="int64")
                for name, columns in ZIP_MEMBERS.items()
            )
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise InputError(
            f"{path} is not a whole zip archive with {', '.join(ZIP_MEMBERS)} as lists of numbers ({error}). "
            "Delete it and fetch it again."
        ) from None
    return build_network(edges, nodes=nodes.drop_duplicates(), labels=labels, directed=False)
