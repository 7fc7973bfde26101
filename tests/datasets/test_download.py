import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tiecast.config.catalogue import Entry
from tiecast.datasets import download
from tiecast.datasets.download import fetch, local_folder
from tiecast.errors import TiecastError

CONTENT = b"1 2 10\n2 3 20\n" * 100
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


def entry_for(url, sha256=CHECKSUM):
    files = {"edges.txt": {"url": url, "sha256": sha256}}
    return Entry(
        title="Toy", credit="-", converter="snap-temporal", folder="toy", files=files, counts={"links": 2}
    )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/missing":
            self.send_error(404)
            return
        if self.path == "/broken" or (self.path == "/busy" and len(self.server.requests) < 3):
            self.send_response(429 if len(self.server.requests) == 1 else 502)
            if self.path == "/busy" and len(self.server.requests) == 1:
                self.send_header("Retry-After", "1")
            self.end_headers()
            return
        self.send_response(200)
        if self.path != "/cut-unannounced":
            self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(
            {"/whole": CONTENT, "/busy": CONTENT, "/changed": CONTENT[::-1]}.get(self.path, CONTENT[:100])
        )

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    monkeypatch.delenv("TIECAST_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(download, "BACKOFF_SECONDS", 0)


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def mirrored(monkeypatch, tmp_path):
    monkeypatch.setenv("TIECAST_MIRROR", str(tmp_path / "mirror"))
    (tmp_path / "mirror/toy").mkdir(parents=True)
    return tmp_path / "mirror/toy/edges.txt"


def assert_fails_cleanly(entry, folder, cause):
    with pytest.raises(TiecastError, match=cause) as raised:
        fetch(entry, "edges.txt", folder / "edges.txt")
    assert entry.files["edges.txt"].url in str(raised.value)
    assert "\n" not in str(raised.value)
    assert not list(folder.glob("*"))


@pytest.mark.parametrize("sha256", [CHECKSUM, None])
def test_a_download_arrives_whole(server, tmp_path, sha256):
    fetch(entry_for(f"{server.url}/whole", sha256), "edges.txt", tmp_path / "out/edges.txt")
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [CONTENT]


@pytest.mark.parametrize(
    ("path", "sha256", "cause"),
    [
        ("/changed", CHECKSUM, "wrong checksum"),
        ("/cut", CHECKSUM, "cut off"),
        ("/cut", None, "cut off"),
        ("/cut-unannounced", CHECKSUM, "wrong checksum"),
        ("/missing", CHECKSUM, "404 Not Found"),
        ("/broken", CHECKSUM, "502 Bad Gateway"),
    ],
)
def test_a_failed_download_gives_one_message_and_no_file(server, tmp_path, path, sha256, cause):
    assert_fails_cleanly(entry_for(server.url + path, sha256), tmp_path / "out", cause)


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_an_unreachable_server_gives_one_message_and_no_file(tmp_path, monkeypatch, listening):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listening:
            reserved.listen()
        entry = entry_for(f"http://127.0.0.1:{reserved.getsockname()[1]}/whole")
        assert_fails_cleanly(entry, tmp_path / "out", "could not be reached")


def test_a_busy_server_is_asked_again_after_the_wait_that_it_names(server, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    fetch(entry_for(f"{server.url}/busy"), "edges.txt", tmp_path / "edges.txt")
    assert (tmp_path / "edges.txt").read_bytes() == CONTENT
    assert (len(server.requests), waits) == (3, [1])


def test_a_failed_download_keeps_the_earlier_file(server, tmp_path):
    (tmp_path / "edges.txt").write_text("earlier")
    with pytest.raises(TiecastError):
        fetch(entry_for(f"{server.url}/cut"), "edges.txt", tmp_path / "edges.txt")
    assert (tmp_path / "edges.txt").read_text() == "earlier"


def test_the_cache_downloads_once_and_replaces_a_damaged_file(server):
    entry = entry_for(f"{server.url}/whole")
    cached = local_folder(entry) / "edges.txt"
    local_folder(entry)
    assert len(server.requests) == 1
    cached.write_text("damaged")
    local_folder(entry)
    assert cached.read_bytes() == CONTENT


def test_a_mirror_stands_in_for_the_network(server, mirrored, tmp_path):
    entry = entry_for(f"{server.url}/whole")
    assert_fails_cleanly(entry, tmp_path / "out", "The mirror has no")
    mirrored.write_text("another version")
    assert_fails_cleanly(entry, tmp_path / "out", "wrong checksum")
    with pytest.raises(TiecastError, match="wrong checksum"):
        local_folder(entry)
    mirrored.write_bytes(CONTENT)
    fetch(entry, "edges.txt", tmp_path / "out/edges.txt")
    assert (tmp_path / "out/edges.txt").read_bytes() == CONTENT
    assert local_folder(entry).samefile(mirrored.parent)
    assert server.requests == []
