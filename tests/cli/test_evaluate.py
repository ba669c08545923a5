import json

import pytest

from spamodds import Classifier
from tests.cli.test_train import failure
from tests.samples import labelled_texts, run, write_mail_folder, write_table

ROWS = labelled_texts(150, seed=2)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("evaluate") / "texts.tsv", ROWS)


def figures(*arguments):
    done = run("evaluate", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_by_default_it_cross_validates_and_prints_no_control_characters(tmp_path):
    rows = [*ROWS, (True, "both \x1b[2J labels"), (False, "both \x1b[2J labels")]
    text = run("evaluate", write_table(tmp_path / "data", rows)).stdout
    for part in (
        "stratified-kfold: 5 folds",
        "Training accuracy",
        "Kappa",
        "dependent features",
        "[2J labels",
    ):
        assert part in text
    assert "\x1b" not in text


def test_a_model_file_is_measured_on_every_row(table, text_model):
    verdicts = Classifier.load(text_model).predict_many([text for _, text in ROWS], threshold=0.5)
    right = sum(verdict.is_spam == is_spam for verdict, (is_spam, _) in zip(verdicts, ROWS, strict=True))
    found = figures(table, "--model", text_model)
    assert (found["rows_read"], found["accuracy"], found["training_accuracy"]) == (150, right / 150, None)


def test_the_shipped_models_on_mail(tmp_path):
    write_mail_folder(tmp_path, ROWS[:30])
    found = figures("--spam", tmp_path / "spam", "--ham", tmp_path / "ham", "--shipped")
    assert found["tested"] == 30 and all(model.name in found["name"] for model in Classifier.load().models)


def test_a_test_size_alone_means_a_holdout_and_variants_are_compared(table, tmp_path):
    found = figures(table, "--test-size", "0.3", "--seed", "4", "--compare", "--report", tmp_path / "r.html")
    assert found["split"] == "holdout: 30% held out, seed 4"
    assert [one["tested"] for one in found["variants"].values()] == [45] * 5
    assert "categorical" in (tmp_path / "r.html").read_text()


def test_a_group_column_alone_means_folds_by_group(tmp_path):
    lines = [json.dumps({"spam": label, "text": text, "who": n % 7}) for n, (label, text) in enumerate(ROWS)]
    (tmp_path / "data").write_text("\n".join(lines))
    assert "7 groups by column" in figures(tmp_path / "data", "--group-column", "who")["split"]


def test_too_few_rows_leave_no_report(tmp_path):
    write_table(tmp_path / "data", ROWS[:4])
    assert "too few" in failure(run("evaluate", "data", "--report", "report.html", cwd=tmp_path))
    assert not (tmp_path / "report.html").exists()


def test_a_model_takes_no_split(table, text_model):
    done = run("evaluate", table, "--model", text_model, "--split", "kfold", "--uncalibrated")
    assert failure(done).endswith("leave out --uncalibrated, --split")
