"""Labels count against the memory limit, and a small file cannot stand for huge ones."""

import gzip
import pickle
import tracemalloc

import h5py
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spio_cli.core import budget, limits
from spio_cli.matrix.texts import Texts
from tests.codecs.support import save_folder, saved
from tests.support import read_quietly

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def column_of(rows):
    return saved("a.mtx", f"%%MatrixMarket matrix coordinate real general\n{rows} 1 1\n1 1 2\n")


def peak_of(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_texts_behave_like_a_tuple():
    @given(st.lists(st.text(st.characters()), min_size=1), st.lists(st.integers(0, 999)))
    def check(strings, picks):
        texts = Texts(strings)
        positions = [pick % len(strings) for pick in picks]
        assert (list(texts), texts[-1], texts[1::2]) == (strings, strings[-1], tuple(strings[1::2]))
        assert list(texts.taken(positions)) == [strings[at] for at in positions]
        assert texts == pickle.loads(pickle.dumps(texts)) != [*strings, ""]

    check()


def test_labels_take_little_more_than_their_text():
    count = 200_000
    options = {"row_labels": saved("ids", "".join(f"cell{row}\n" for row in range(count))), "layout": "coo"}
    assert read_quietly(column_of(count), **options).row_labels[-1] == f"cell{count - 1}"
    assert peak_of(lambda: read_quietly("a.mtx", **options)) < 60 * count


def test_labels_beyond_the_memory_limit_are_refused(spio, monkeypatch):
    monkeypatch.setattr(budget, "_FREE_LABEL_BYTES", 0)
    saved("ids", "".join(f"{row:01000}\n" for row in range(2000)))
    command = ["info", column_of(2000), "--row-labels", "ids", "--memory-limit"]
    assert "raise --memory-limit" in spio(*command, "4M", code=4).err
    spio(*command, "40M")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\t" * 999 + "\n" + "b\n" * 300_000, "most have far fewer"),
        ("a\t" * 2000 + "\nb\n", "1,000 columns"),
        ("a\nb\n" + "\n" * 10**7, "far too long"),
        ("a" * (limits.LABEL_BYTES + 1) + "\nb\n", "longer than"),
    ],
    ids=["ragged", "wide", "blank", "long"],
)
def test_a_file_of_labels_past_a_limit_is_refused(spio, text, cause):
    assert (
        cause in spio("info", column_of(2), "--row-labels", saved("ids.gz", gzip.compress(text.encode())), code=3).err
    )


def test_a_long_name_that_is_repeated_takes_its_room_once():
    names = pa.DictionaryArray.from_arrays([0] * 5000, ["n" * 50_000])
    pq.write_table(pa.table({"source": names, "target": names}), "a.parquet", store_schema=False)
    assert read_quietly("a.parquet").values.tolist() == [5000]
    assert peak_of(lambda: read_quietly("a.parquet")) < 10 * 2**20


def test_labels_that_were_never_written_are_refused(spio):
    spio("convert", save_folder("in"), "a.h5ad")
    with h5py.File("a.h5ad", "a") as file:
        del file["obs/_index"]
        file["obs"].create_dataset("_index", (6,), "S4", chunks=(2,))
    assert "never written" in spio("info", "a.h5ad", code=3).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('*Network n\n*Vertices 900000\n1 "a"\n' * 20, "only 1 of"),
        ("*Vertices 2\n" + "*Arcs\n1 2\n" * 10_000, "sections"),
    ],
    ids=["networks", "sections"],
)
def test_a_pajek_file_past_a_limit_is_refused(spio, text, cause):
    assert cause in spio("info", saved("a.net", text), "--object", "0", code=3).err
