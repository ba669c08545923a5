import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora. They are not part of the project."""
    folder = os.environ.get("SPAMODDS_CORPORA")
    if not folder:
        pytest.skip("set SPAMODDS_CORPORA to the corpora folder to run this test")
    return Path(folder)
