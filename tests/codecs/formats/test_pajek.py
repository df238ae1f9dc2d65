import pytest

from tests.codecs.support import saved

pytestmark = pytest.mark.usefixtures("spio")  # for its empty folder


def test_count_after_a_pajek_keyword_is_checked(spio):
    assert "declares 3 edges, and has 1" in spio("info", saved("a.net", "*Vertices 2\n*Edges 3\n1 2\n"), code=3).err
    assert not spio("info", saved("a.net", "*Vertices 2\n*Edges 1\n1 2\n")).err
