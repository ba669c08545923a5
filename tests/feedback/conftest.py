from contextlib import ExitStack

import pytest

from spamodds import Classifier, Learner
from tests.postgres import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def base(text_model, email_model):
    return Classifier.load(text_model, email_model)


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    """A new state folder, or the URL of a new database."""
    if request.param == "sqlite":
        return tmp_path / "state"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def worker(base, store):
    """Each call opens the one store anew, as another worker or a restart would."""
    with ExitStack() as opened:
        yield lambda **options: opened.enter_context(Learner(base, store, **options))
