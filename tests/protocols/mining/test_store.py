import pytest

from protocols.errors import PeerError
from protocols.mining.baskets import Rows
from protocols.mining.messages import Query, Upload
from protocols.mining.store import Store


def test_a_query_needs_an_upload():
    with pytest.raises(PeerError, match="before any upload"):
        Store().answer(Query(1))


@pytest.mark.parametrize(("first", "second"), [("a", None), (None, "a"), ("a", "ba")])
def test_batches_must_agree_on_names(first, second):
    store, rows = Store(), Rows.from_lists([[0]])
    store.add(Upload.of(rows, first))
    with pytest.raises(PeerError, match="names"):
        store.add(Upload.of(rows, second))
