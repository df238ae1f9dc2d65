"""A stand-in for the SuiteSparse collection, which can be told to misbehave. It listens on the loopback address."""

import gzip
import io
import re
import tarfile
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import scipy.io
import scipy.sparse

INDEX = "/files/ssstats.csv"
# Made-up matrices, some under names that the manual uses.
LISTED = (
    ("HB", "nos1", 30, "structural problem"),
    ("HB", "bcsstk13", 200, "computational fluid dynamics problem"),
    ("Boeing", "twin", 20, "structural problem"),
    ("Other", "twin", 21, "circuit simulation problem"),
    ("Other", "Case", 8, "graph"),
    ("Third", "case", 9, "graph"),
    ("DIMACS10", "144", 12, "undirected graph"),
)


def made_up(side):
    return scipy.sparse.random_array((side, side), density=0.3, rng=np.random.default_rng(side)).tocsr()


def archive(name, matrix):
    text = io.BytesIO()
    scipy.io.mmwrite(text, matrix)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        member = tarfile.TarInfo(f"{name}/{name}.mtx")
        member.size = text.tell()
        tar.addfile(member, io.BytesIO(text.getvalue()))
    return gzip.compress(packed.getvalue(), compresslevel=1, mtime=0)


def path_of(full_name):
    return f"/MM/{full_name}.tar.gz"


class Mirror:
    def __init__(self):
        lines = [str(len(LISTED)), "01-Jan-2020 00:00:00"]
        self.files = {}
        for group, name, side, kind in LISTED:
            matrix = made_up(side)
            lines.append(f"{group},{name},{side},{side},{matrix.nnz},1,0,{int(side > 25)},0,0.3,0,{kind},{matrix.nnz}")
            self.files[path_of(f"{group}/{name}")] = archive(name, matrix)
        self.files[INDEX] = "\n".join(lines).encode() + b"\n"
        self.mishaps = defaultdict(list)  # by path, what answers the next requests: a function of the handler
        self.requests = []  # the path and the range of each
        self.address = None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server.mirror
        self.path = re.sub(r"^http://[^/]*", "", self.path)  # as a proxy gets it
        mirror.requests.append((self.path, self.headers["Range"]))
        if mirror.mishaps[self.path]:
            mirror.mishaps[self.path].pop(0)(self)
        else:
            self.send_file()

    def send_file(self, most_bytes=None, obeys_range=True):
        data = self.server.mirror.files.get(self.path.removeprefix("/moved"))
        if data is None:
            return self.answer(404, b"<html>not found</html>")
        if not (obeys_range and self.headers["Range"]):
            return self.answer(200, data, most_bytes=most_bytes)
        start = int(re.fullmatch(r"bytes=(\d+)-", self.headers["Range"])[1])
        if start >= len(data):
            return self.answer(416)
        part = {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}
        return self.answer(206, data[start:], part, most_bytes)

    def answer(self, status, body=b"", headers=None, most_bytes=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:most_bytes])

    def log_message(self, *_):
        pass


@contextmanager
def serving(mirror, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.mirror = mirror
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        mirror.address = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield mirror
        finally:
            server.shutdown()
