import pytest

from spamodds.errors import DataError
from spamodds_training.datasets import Columns, read_examples


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads content from a file whose name does not give its format away."""
    path = tmp_path_factory.mktemp("data") / "data"

    def read(content, **choices):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_examples([path], columns=Columns(**choices)))

    return read


@pytest.fixture(scope="session")
def pairs(read):
    return lambda content, **choices: [(e.is_spam, e.content) for e in read(content, **choices)]


@pytest.fixture(scope="session")
def refusal(read):
    """The error for some content, which must be one line that names the file."""

    def refusal(content, **choices):
        with pytest.raises(DataError, match=r"^\S*data\b[^\n]*\Z") as caught:
            read(content, **choices)
        return str(caught.value)

    return refusal
