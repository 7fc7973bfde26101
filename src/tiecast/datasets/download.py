"""Get a dataset's files, from a mirror or over HTTP, and verify them."""

import os
import shutil
from pathlib import Path

from filelock import FileLock

from tiecast.config.catalogue import Entry
from tiecast.errors import TiecastError
from tiecast.runtime.atomic import atomic_path, sha256_of
from tiecast.runtime.folders import cache_folder

TIMEOUT_SECONDS = 60
RETRIES = 5
RETRIED_STATUSES = (429, *range(500, 600))
BACKOFF_SECONDS = 2
"""Doubled with each retry, unless the server says in `Retry-After` how long to wait."""
LONGEST_WAIT_SECONDS = 300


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
    folder = cache_folder() / "datasets" / entry.folder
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
    import requests
    from urllib3 import Retry

    retry = Retry(
        total=RETRIES,
        connect=1,
        read=1,
        status_forcelist=RETRIED_STATUSES,
        backoff_factor=BACKOFF_SECONDS,
        retry_after_max=LONGEST_WAIT_SECONDS,
        raise_on_status=False,
    )
    url = entry.files[filename].url
    try:
        with requests.Session() as session, scratch.open("wb") as file:
            for scheme in ("http://", "https://"):
                session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
            response = session.get(url, timeout=TIMEOUT_SECONDS, stream=True)
            response.raise_for_status()
            file.writelines(response.iter_content(2**16))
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
