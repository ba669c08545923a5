import pytest
from bs4 import BeautifulSoup

from spamodds_training import Split, compare, evaluate, evaluate_model, train, write_report
from spamodds_training.datasets import Example
from tests.samples import HAM, SPAM
from tests.training.examples import examples

MARKUP = '<script>go()</script><img src="x"> {{ 7 * 7 }}'


@pytest.fixture
def page(tmp_path):
    def written(evaluations):
        write_report(evaluations, tmp_path / "report.html")
        return BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser")

    return written


def test_it_is_whole_and_self_contained_and_message_text_stays_text(page):
    mislabelled = Example(f"{SPAM} {MARKUP} \ud800", False, "<b>row</b>")
    report = page(evaluate([*examples(), mislabelled]))
    charts = [image["alt"].removeprefix("Chart: ") for image in report("img")]
    assert charts == [
        "ROC",
        "Precision and recall",
        "Reliability",
        "Confusion matrix at 0.5",
        "Errors by cut-off",
        "Class counts",
        "Lengths",
    ]
    assert all(image["src"].startswith("data:") for image in report("img"))
    assert not report(["script", "link", "a", "iframe"])
    worst = report.find("h2", string="Worst mistakes").find_next("table")("tr")[1]
    assert worst.td.text == "ham" and MARKUP in worst.text and "<b>row</b>" in worst.text
    assert "prize" in report.find("h3", string="For spam").find_next("table").text.split()


def test_a_comparison(page):
    header = (
        page(compare(examples(), split=Split("holdout")))
        .find("h3", string="On the same folds")
        .find_next("tr")
    )
    assert [cell.text for cell in header("th")][1:3] == ["multinomial", "bernoulli"]


def test_with_one_label_or_nothing_held_out_it_shows_what_there_is(page):
    trained = train([Example(SPAM, True, ""), Example(HAM, False, "")])
    assert len(page(trained.evaluation)("img")) == 2
    assert len(page(evaluate_model([Example(SPAM, True, "")], trained.classifier()))("img")) == 4
