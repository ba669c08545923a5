import json

import pytest
from msgspec.structs import asdict

from spamodds import Classifier
from tests.samples import HAM, SPAM, mail, run


@pytest.fixture(scope="module")
def classify(text_model, email_model):
    return lambda *arguments, **options: run(
        "classify", "--model", text_model, "--model", email_model, *arguments, **options
    )


@pytest.fixture(scope="module")
def expected(text_model, email_model):
    classifier = Classifier.load(text_model, email_model)
    return lambda source, message: {**asdict(classifier.predict(message)), "source": str(source)}


def verdicts(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_texts_files_folders_and_mboxes(classify, expected, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "a.eml").write_bytes(mail(SPAM))
    envelope = b"From ana@example.org Mon Jan  5 10:00:00 2026\n"
    (tmp_path / "box").write_bytes(envelope + mail(HAM) + b"\n" + envelope + mail(SPAM))
    assert verdicts(classify("--json", "--text", SPAM, "folder", "box", cwd=tmp_path)) == [
        expected("text", SPAM),
        expected("folder/a.eml", mail(SPAM)),
        expected("box:1", mail(HAM)),
        expected("box:2", mail(SPAM)),
    ]


@pytest.mark.parametrize(
    ("piped", "message"),
    [
        (mail(SPAM), mail(SPAM)),
        (b"Urgent: call now\n", "Urgent: call now"),
        (b"win \xa3500\r\ncall now\r\n", "win £500\ncall now"),
        (b"", ""),
    ],
)
def test_standard_input_is_a_mail_or_a_text(classify, expected, piped, message):
    assert verdicts(classify("--json", stdin=piped)) == [expected("-", message)]


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_lines_in_windows_1252(classify, expected, end):
    done = classify("--json", "--lines", stdin=f"win £500{end}{end}{HAM}".encode("cp1252"))
    assert verdicts(done) == [expected("-:1", "win £500"), expected("-:3", HAM)]


def test_plain_output_with_clues(classify):
    first, *clues = classify("--explain", "--text", SPAM).stdout.splitlines()
    assert first.startswith("spam\t") and first.endswith("\ttext")
    assert any(clue.split()[1:] == ["text", "prize"] for clue in clues)


def test_a_missing_path_is_named_and_the_rest_is_classified(classify, tmp_path):
    (tmp_path / "a\nb.eml").write_bytes(mail(HAM))
    done = classify("gone.eml", "a\nb.eml", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith("spamodds: gone.eml: cannot be read") and done.stderr.count("\n") == 1
    assert done.stdout.endswith("\ta\\nb.eml\n") and done.stdout.count("\n") == 1


def test_each_message_gets_the_shipped_model_of_its_kind(tmp_path):
    (tmp_path / "a.eml").write_bytes(mail(HAM))

    def kinds(*arguments, **options):
        done = run("classify", "--json", *arguments, cwd=tmp_path, **options)
        return [verdict["model"].partition("-")[0] for verdict in verdicts(done)]

    assert kinds("a.eml") == ["email"]
    assert kinds("--text", HAM, "a.eml") == kinds("-", "a.eml", stdin=b"hello") == ["text", "email"]
