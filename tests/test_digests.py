import os
import shutil
import socket
import threading
from contextlib import chdir
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import write_files

from m2ts.corpus.sources import digest_of
from m2ts.errors import M2TSError

CHECKOUT = {"lib/a.py": "def a(): pass", "out/b.py": "", ".gitignore": "out/", "README": ""}
CORPUS = {"train.code": "void a() { }", "train.nl": "does a", "train.ast": "", "prepare.py": ""}


@pytest.mark.parametrize(
    ("files", "read"), [(CHECKOUT, {"lib/a.py"}), (CORPUS, {"train.code", "train.nl"})]
)
def test_only_the_files_that_are_read_count(tmp_path, files, read):
    def digest(folder, changes):
        return digest_of(str(write_files(tmp_path / folder, files | changes)))

    counted = {
        name
        for number, (name, text) in enumerate(files.items())
        if digest(f"edit{number}", {name: text + "\n"}) != digest("original", {})
    }
    assert counted == read


def test_names_count(tmp_path):
    before = digest_of(str(write_files(tmp_path, CHECKOUT)))
    (tmp_path / "lib/a.py").rename(tmp_path / "lib/c.py")
    assert digest_of(str(tmp_path)) != before


def test_an_archive_counts_wherever_it_lies(tmp_path):
    archive = shutil.make_archive(tmp_path / "a", "zip", write_files(tmp_path / "in", CHECKOUT))
    before = digest_of(archive)
    assert digest_of(str(shutil.copy(archive, tmp_path / "in"))) == before
    shutil.make_archive(tmp_path / "a", "zip", write_files(tmp_path / "other", CORPUS))
    assert digest_of(archive) != before


def test_a_checkout_may_hold_anything(tmp_path):
    before = digest_of(str(write_files(tmp_path, CHECKOUT)))
    (tmp_path / ".dvcignore").write_text("lib")
    for name, target in {"gone.py": "nowhere", "self": "self", "lib/up": ".."}.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe.py")
    with chdir(tmp_path), socket.socket(socket.AF_UNIX) as server:
        server.bind("socket.py")
        assert digest_of(".") == before
    with pytest.raises(M2TSError, match="neither a file nor a folder"):
        digest_of(str(tmp_path / "pipe.py"))


def test_a_list_of_packages_stands_for_their_files(tmp_path, monkeypatch):
    write_files(tmp_path, {"packages.txt": "mined", "site/mined/__init__.py": ""})
    monkeypatch.syspath_prepend(tmp_path / "site")
    listing = str(tmp_path / "packages.txt")
    before = digest_of(listing)
    write_files(tmp_path, {"packages.txt": "mined  # a comment"})
    assert digest_of(listing) == before
    write_files(tmp_path, {"site/mined/__init__.py": "x = 1"})
    assert digest_of(listing) != before


@pytest.mark.parametrize("header", ["ETag", "Last-Modified", None])
def test_a_url_is_known_by_its_headers_or_else_its_content(header):
    served = {"stamp": "1", "body": b"a"}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header(header or "X-Stamp", served["stamp"])
            self.send_header("Content-Length", "1")
            self.end_headers()
            self.wfile.write(served["body"])

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            digests = []
            for change in ({}, {"stamp": "2"}, {"body": b"b"}):
                served.update(change)
                digests.append(digest_of(f"http://127.0.0.1:{server.server_port}/a.py"))
        finally:
            server.shutdown()
    assert (digests[0] != digests[1], digests[1] != digests[2]) == (bool(header), not header)
