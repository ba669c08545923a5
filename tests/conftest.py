import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.running import serving
from tests.samples import labelled_texts, run, write_mail_folder, write_table

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


_NO_CORPORA = "set SPAMODDS_CORPORA to the corpora folder to run this test"


def _fail_skips_in_ci(report):
    """CI installs every program that a test needs. Only the corpora may be missing there."""
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and os.environ.get("CI") == "true" and _NO_CORPORA not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"a skip is a failure in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora. They are not part of the project."""
    folder = os.environ.get("SPAMODDS_CORPORA")
    if not folder:
        pytest.skip(_NO_CORPORA)
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test reads the developer's settings or writes to their state folder."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("SPAMODDS_") and name != "SPAMODDS_CORPORA" and "_TEST_" not in name:
                patch.delenv(name)
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


def _train(data):
    done = run("train", data, "--out", data.with_suffix(".model"))
    assert done.returncode == 0, done.stderr
    return data.with_suffix(".model")


@pytest.fixture(scope="session")
def text_model(tmp_path_factory):
    """The path of a small trained model."""
    return _train(write_table(tmp_path_factory.mktemp("text") / "texts.tsv", labelled_texts()))


@pytest.fixture(scope="session")
def email_model(tmp_path_factory):
    return _train(write_mail_folder(tmp_path_factory.mktemp("email") / "mails", labelled_texts()))


@pytest.fixture(scope="session")
def server(text_model, email_model):
    """One server on both small models, shared by the tests that teach it nothing."""
    with serving("--model", text_model, "--model", email_model) as running:
        yield running
