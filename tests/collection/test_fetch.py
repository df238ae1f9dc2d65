import os
import shlex
import shutil
import ssl
import subprocess
import time
from pathlib import Path

import pytest

from spio_cli.collection.suitesparse import index, transfer
from tests.mirror import INDEX, Mirror, archive, made_up, path_of, serving
from tests.support import ROOT, SPIO, assert_same, read_quietly

BIG = path_of("HB/bcsstk13")


@pytest.fixture(autouse=True)
def impatient(monkeypatch, mirror):
    monkeypatch.setattr(transfer, "PAUSES_SECONDS", (0, 0))


def files_here():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def ranges_asked(mirror, path=BIG):
    return [asked for requested, asked in mirror.requests if requested == path]


def test_named_matrices_arrive_as_served_and_are_skipped_the_next_time(spio, mirror):
    spio("fetch", "HB/bcsstk13", "nos1", "HB/nos1", "--out-dir", "m")
    assert files_here() == ["m/HB/bcsstk13.tar.gz", "m/HB/nos1.tar.gz"]
    assert Path("m/HB/bcsstk13.tar.gz").read_bytes() == mirror.files[BIG]
    assert spio("fetch", "bcsstk13", "--out-dir", "m", "--json").record["skipped"]
    assert ranges_asked(mirror) == [None]


def test_conversion_on_arrival_leaves_only_its_output(spio):
    record = spio("fetch", "nos1", "--to", "rsio", "--format", "hyb", "--json").record
    assert files_here() == ["HB/nos1.rsio"]
    assert record["conversion"]["layout"] == "hyb"
    assert_same(read_quietly("HB/nos1.rsio"), made_up(30))


def test_an_archive_that_was_there_is_converted_and_kept(spio, mirror):
    spio("fetch", "bcsstk13")
    spio("fetch", "bcsstk13", "--to", "mtx.gz")
    assert files_here() == ["HB/bcsstk13.mtx.gz", "HB/bcsstk13.tar.gz"]
    assert ranges_asked(mirror) == [None]


def test_a_refused_conversion_keeps_the_download(spio):
    spio("fetch", "nos1", "--to", "smtx", code=4)
    assert files_here() == ["HB/nos1.tar.gz"]


@pytest.mark.parametrize(
    "arguments, names",
    [
        (["--where", "kind~STRUCT"], ["HB/nos1", "Boeing/twin"]),
        (["--where", "kind ~ struct", "--where", "rows>=3e1"], ["HB/nos1"]),
        (["--where", "spatial=true", "--where", "name!=nos1"], ["HB/bcsstk13"]),
        (["--where", "id=3"], ["Boeing/twin"]),
        (["144", "Case", "case", "hb/NOS1"], ["DIMACS10/144", "Other/Case", "Third/case", "HB/nos1"]),
        (["nos1", "144", "--where", "kind!~graph"], ["HB/nos1"]),
    ],
)
def test_list_shows_the_selection_and_downloads_nothing(spio, mirror, arguments, names):
    records = spio("fetch", *arguments, "--list", "--json").records
    assert [f"{record['group']}/{record['name']}" for record in records] == names
    assert mirror.requests == [(INDEX, None)]
    assert files_here() == []


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["twin"], "Boeing/twin, Other/twin"),
        (["CASE"], "Other/Case, Third/case"),
        (["bcsstk31"], "did you mean HB/bcsstk13"),
        (["HB"], "--where group=HB"),
        ([], "name some matrices"),
        (["--where", "nnz"], "KEY OP VALUE"),
        (["--where", "nzz>1"], "nnz"),
        (["--where", "nnz>__import__('os')"], "compared with a number"),
        (["--where", "kind<a"], "is text"),
        (["--where", "nnz>1e9"], "no matrix"),
        (["nos1", "--format", "hyb"], "needs --to"),
    ],
)
def test_a_wrong_choice_is_explained(spio, arguments, words):
    assert words in spio("fetch", *arguments, code=2).err
    assert files_here() == []


def test_a_cut_transfer_goes_on_where_it_stopped_for_as_long_as_it_advances(spio, mirror):
    mirror.mishaps[BIG] = [lambda handler: handler.send_file(most_bytes=1000)] * 5
    spio("fetch", "bcsstk13")
    assert ranges_asked(mirror) == [None, *(f"bytes={start}-" for start in range(1000, 6000, 1000))]
    assert Path("HB/bcsstk13.tar.gz").read_bytes() == mirror.files[BIG]


def test_a_later_run_resumes_and_no_part_has_the_name_meanwhile(spio, mirror):
    mirror.mishaps[BIG] = [lambda handler: handler.send_file(most_bytes=500)] + [lambda each: each.answer(503)] * 3
    assert "503" in spio("fetch", "bcsstk13", "nos1", code=3).err
    assert files_here() == ["HB/.bcsstk13.tar.gz.part", "HB/nos1.tar.gz"]
    spio("fetch", "bcsstk13")
    assert ranges_asked(mirror)[-1] == "bytes=500-"
    assert files_here() == ["HB/bcsstk13.tar.gz", "HB/nos1.tar.gz"]


@pytest.mark.parametrize("left", [b"stale start", b"x" * 10**6], ids=["older file", "longer than the file"])
def test_a_part_of_another_file_is_discarded(spio, mirror, left):
    os.mkdir("HB")
    Path("HB/.bcsstk13.tar.gz.part").write_bytes(left)
    spio("fetch", "bcsstk13")
    assert Path("HB/bcsstk13.tar.gz").read_bytes() == mirror.files[BIG]


def test_a_server_that_ignores_ranges_starts_the_file_again(spio, mirror):
    mirror.mishaps[BIG] = [lambda each: each.send_file(most_bytes=700), lambda each: each.send_file(obeys_range=False)]
    spio("fetch", "bcsstk13")
    assert Path("HB/bcsstk13.tar.gz").read_bytes() == mirror.files[BIG]


def test_a_silent_server_times_out_and_is_asked_again(spio, mirror, monkeypatch):
    monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", 1)
    mirror.mishaps[BIG] = [lambda handler: time.sleep(3)]
    spio("fetch", "bcsstk13")
    assert len(ranges_asked(mirror)) == 2


WRONG_FILES = {
    "error page": (lambda good: b"<html><body>Service unavailable</body></html>", "is not HB/bcsstk13"),
    "empty": (lambda good: b"", "is not HB/bcsstk13"),
    "cut": (lambda good: good[:-4], "is not HB/bcsstk13"),
    "wrong checksum": (lambda good: good[:-8] + bytes(4) + good[-4:], "is not HB/bcsstk13"),
    "other matrix": (lambda good: archive("nos1", made_up(200)), "holds no bcsstk13"),
    "other shape": (lambda good: archive("bcsstk13", made_up(31)), "31 × 31, and the index says 200 × 200"),
    "absent": (lambda good: None, "404"),
}


@pytest.mark.parametrize("name", WRONG_FILES)
def test_a_wrong_file_is_never_kept(spio, mirror, name):
    spoil, words = WRONG_FILES[name]
    mirror.files[BIG] = spoil(mirror.files[BIG])
    assert words in spio("fetch", "bcsstk13", code=3).err
    assert files_here() == []


@pytest.mark.parametrize(
    "old, new", [(b"HB,nos1", b"..,nos1"), (b"HB,nos1", b"HB,../nos1"), (b"7\n", b"<html>\n"), (b"7\n", b"8\n")]
)
def test_an_index_with_unsafe_names_or_the_wrong_form_is_refused(spio, mirror, old, new):
    mirror.files[INDEX] = mirror.files[INDEX].replace(old, new, 1)
    assert "not the collection's index" in spio("fetch", "--where", "id=1", code=3).err
    assert files_here() == []


def redirect_to(address):
    return lambda handler: handler.answer(301, headers={"Location": address + handler.path})


def test_a_redirection_to_a_file_is_not_followed(spio, mirror):
    mirror.mishaps[BIG] = [redirect_to(f"file://{os.getcwd()}")]
    spio("fetch", "bcsstk13", code=3)
    assert files_here() == []


def test_the_proxy_comes_from_the_environment(spio, mirror, monkeypatch):
    with serving(Mirror()) as proxy:
        monkeypatch.setenv("http_proxy", proxy.address)
        monkeypatch.setenv("no_proxy", "")
        spio("fetch", "nos1")
    assert (len(proxy.requests), len(mirror.requests)) == (2, 0)


@pytest.fixture
def secure(tmp_path_factory, monkeypatch):
    """A mirror with a certificate of its own making, and that certificate."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    certificate, key = (tmp_path_factory.mktemp("tls") / name for name in ("certificate", "key"))
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=mirror"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(Mirror(), tls) as served:
        monkeypatch.setenv("SPIO_COLLECTION_URL", served.address)
        yield served, certificate


def test_an_untrusted_certificate_stops_everything(spio, secure):
    served, _ = secure
    assert "certificate is not trusted" in spio("fetch", "nos1", code=3).err
    assert served.requests == []


def test_plain_http_is_refused_until_the_printed_command_allows_it(spio, mirror, secure, monkeypatch):
    served, certificate = secure
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    served.mishaps[BIG] = [redirect_to(f"{mirror.address}/moved")] * 2
    said = spio("fetch", "bcsstk13", "--where", "nnz>1", "--out-dir", "a b", "--to", "npz", "-q", code=3).err
    assert "plain HTTP" in said
    assert (files_here(), mirror.requests) == ([], [])
    assert spio(*shlex.split(said.partition("run: spio ")[2])).err == ""
    assert files_here() == ["a b/HB/bcsstk13.npz"]


def test_a_plain_address_is_tried_over_https(spio, secure, monkeypatch):
    served, certificate = secure
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    served.mishaps[BIG] = [redirect_to(served.address.replace("https", "http") + "/moved")]
    assert spio("fetch", "bcsstk13").err == ""
    assert Path("HB/bcsstk13.tar.gz").read_bytes() == served.files[BIG]


def test_naming_a_plain_mirror_is_consent(spio, mirror):
    mirror.mishaps[BIG] = [redirect_to(f"{mirror.address}/moved")]
    assert spio("fetch", "bcsstk13").err == ""


def test_retry_after_is_obeyed_within_reason(spio, mirror, monkeypatch):
    pauses = []
    monkeypatch.setattr(transfer.time, "sleep", pauses.append)
    mirror.mishaps[BIG] = [lambda each: each.answer(429, headers={"Retry-After": "7"})]
    spio("fetch", "bcsstk13")
    assert pauses == [7]
    mirror.mishaps[INDEX] = [lambda each: each.answer(503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})]
    assert "asks to wait" in spio("fetch", "nos1", code=3).err


def test_a_later_run_says_which_version_it_has_the_start_of(spio, mirror):
    mirror.mishaps[BIG] = [lambda each: each.answer(200, mirror.files[BIG], {"ETag": '"v1"'}, most_bytes=500)]
    mirror.mishaps[BIG] += [lambda each: each.answer(503)] * 3
    spio("fetch", "bcsstk13", code=3)
    asked = []
    mirror.mishaps[BIG] = [lambda each: (asked.append(each.headers["If-Range"]), each.send_file())]
    spio("fetch", "bcsstk13")
    assert (asked, files_here()) == (['"v1"'], ["HB/bcsstk13.tar.gz"])


def test_what_has_arrived_is_kept_after_a_short_206(spio, mirror):
    data = mirror.files[BIG]
    mirror.mishaps[BIG] = [
        lambda each: each.send_file(most_bytes=500),
        lambda each: each.answer(206, data[500:900], {"Content-Range": f"bytes 500-899/{len(data)}"}),
    ]
    spio("fetch", "bcsstk13")
    assert ranges_asked(mirror) == [None, "bytes=500-", "bytes=900-"]


def test_a_part_that_is_whole_is_kept_after_a_416(spio, mirror):
    os.mkdir("HB")
    Path("HB/.bcsstk13.tar.gz.part").write_bytes(mirror.files[BIG])
    spio("fetch", "bcsstk13")
    assert ranges_asked(mirror) == [f"bytes={len(mirror.files[BIG])}-"]


def test_a_download_and_its_folder_are_synced(spio, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    spio("fetch", "nos1")
    assert synced == [os.stat("HB/nos1.tar.gz").st_ino, os.stat("HB").st_ino]


def test_the_list_counts_stored_zeros(spio, mirror):
    mirror.files[INDEX] = b"2\ndate\nA,new,2,2,3,1,0,0,0,1,1,kind,4\nA,old,2,2,3,1,0,0,0,1,1,kind\n"
    assert [record["nnz"] for record in spio("fetch", "--list", "--json").records] == [4, 3]


def test_runs_at_once_do_not_remove_each_others_archive(spio, mirror):
    mirror.mishaps[BIG] = [lambda handler: (time.sleep(0.5), handler.send_file())]
    runs = [subprocess.Popen([*SPIO, "fetch", "bcsstk13", "-q", "--to", to]) for to in ("npz", "npz", "mtx")]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert files_here() == ["HB/bcsstk13.mtx", "HB/bcsstk13.npz"]


def test_runs_at_once_download_a_matrix_once(spio, mirror):
    mirror.mishaps[BIG] = [lambda handler: (time.sleep(0.5), handler.send_file())]
    runs = [subprocess.Popen([*SPIO, "fetch", "bcsstk13", "-q"]) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert ranges_asked(mirror) == [None]
    assert files_here() == ["HB/bcsstk13.tar.gz"]


def test_the_real_index_is_understood():
    path = ROOT.parent / "shared" / "collection" / "ssstats.csv"
    if not path.exists():
        pytest.skip("the collection's index is not here")
    listings = index.parse_index(path.read_bytes(), "index")
    (found,) = index.select(listings, ["bcsstk13"], [])
    assert (found.group, found.rows, found.nnz, found.positive_definite) == ("HB", 2003, 83883, True)
    assert len(index.select(listings, [], index.parse_conditions([f"nnz>{2**31}"]))) == 6
