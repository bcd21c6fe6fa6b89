import pytest

from protocols.recommendation.ratings import Scale
from scenarios.data import read_baskets, read_catalogue, read_ratings


@pytest.fixture
def source(tmp_path):
    """Text and bytes are saved as a file; anything else is passed from memory."""

    def make(content, keys):
        if not isinstance(content, str | bytes):
            return {"data": content, **keys} if keys or isinstance(content, dict) else content
        (tmp_path / "data.csv").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return {"path": "data.csv", **keys}

    return make


@pytest.fixture
def baskets(source, tmp_path):
    return lambda content, **keys: read_baskets(source(content, keys), tmp_path)


@pytest.fixture
def ratings(source, tmp_path):
    def read(content, scale=(0.5, 5, 0.5), **keys):
        return read_ratings(source(content, keys), tmp_path, Scale(*scale))

    return read


@pytest.fixture
def catalogue(source, tmp_path):
    return lambda content, **keys: read_catalogue(source(content, keys), tmp_path)
