"""Get a dataset's files, from a mirror or over HTTP, and verify them."""

import os
import shutil
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from tiecast.config.catalogue import Entry
from tiecast.errors import TiecastError
from tiecast.runtime.atomic import atomic_path, sha256_of

TIMEOUT_SECONDS = 60


def fetch(entry: Entry, filename: str, destination: Path) -> None:
    """Put one verified file at `destination`, or raise and leave nothing there.

    With `TIECAST_MIRROR` set the file is copied from that folder, and the network is never used.
    """
    mirrored = _mirrored(entry, filename)
    with atomic_path(destination) as scratch:
        if mirrored:
            shutil.copyfile(mirrored, scratch)
        else:
            _download(entry, filename, scratch)


def local_folder(entry: Entry) -> Path:
    """A folder that holds the dataset's verified files: the mirror's, or else one in the user's cache."""
    mirrored = [path for filename in entry.files if (path := _mirrored(entry, filename))]
    if mirrored:
        return mirrored[0].parent
    folder = user_cache_path("tiecast", ensure_exists=True) / "datasets" / entry.folder
    with FileLock(folder.parent.with_suffix(".lock")):
        for filename in entry.files:
            if not (folder / filename).is_file() or not _intact(entry, filename, folder / filename):
                fetch(entry, filename, folder / filename)
    return folder


def _mirrored(entry: Entry, filename: str) -> Path | None:
    mirror = os.environ.get("TIECAST_MIRROR")
    if not mirror:
        return None
    path = Path(mirror).expanduser().resolve() / entry.folder / filename
    remedy = f"Save {entry.files[filename].url} there, or unset TIECAST_MIRROR to download it."
    if not path.is_file():
        raise TiecastError(f"The mirror has no {path}. {remedy}")
    if not _intact(entry, filename, path):
        raise TiecastError(f"{path} has the wrong checksum, so it is damaged or another version. {remedy}")
    return path


def _download(entry: Entry, filename: str, scratch: Path) -> None:
    # Imported here because they are slow to load, and a run from a mirror needs neither.
    import pooch
    import requests

    url = entry.files[filename].url
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**16)(url, scratch, None)
    except requests.HTTPError as error:
        assert error.response is not None
        cause = f"the server answered {error.response.status_code} {error.response.reason}"
    except requests.exceptions.ChunkedEncodingError:
        cause = "the transfer was cut off"
    except requests.RequestException:
        cause = "the server could not be reached, or stopped answering"
    else:
        if _intact(entry, filename, scratch):
            return
        cause = "what arrived has the wrong checksum"
    raise TiecastError(
        f"Could not download {url}: {cause}. Try again, or save a copy as DIR/{entry.folder}/{filename} "
        "and set TIECAST_MIRROR=DIR."
    )


def _intact(entry: Entry, filename: str, path: Path) -> bool:
    expected = entry.files[filename].sha256
    return expected is None or sha256_of(path) == expected
