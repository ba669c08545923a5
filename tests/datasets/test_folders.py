import shutil
from pathlib import Path

import pytest

from spamodds.errors import DataError
from spamodds_training.datasets import read_examples


def write(folder, *names):
    """Files that each hold their own name."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


@pytest.mark.parametrize("packing", [None, "zip", "tar", "gztar", "bztar", "xztar"])
@pytest.mark.parametrize("above", ["", "corpus/", "spam/"])
def test_mail_comes_by_file_name_across_the_classes(tmp_path, packing, above):
    names = [above + name for name in ("HAM/1.eml", "Spam/2.eml", "HAM/old/9.eml", "Spam/10.eml")]
    path = write(tmp_path / "mail", *names, "README", "__MACOSX/Spam/._2.eml", f"{above}HAM/.DS_Store")
    if packing:
        path = Path(shutil.make_archive(str(path), packing, path))
    expected = [(name.encode(), "Spam" in name, str(path / name), None, None) for name in names]
    assert list(read_examples([path])) == expected


def test_data_comes_in_the_order_given_and_one_class_will_do(tmp_path):
    write(tmp_path, "a/ham/1", "b/spam/2", "junk/4", "inbox/3", "inbox/5")
    examples = read_examples([tmp_path / "b", tmp_path / "a"], [tmp_path / "junk"], [tmp_path / "inbox"])
    assert [(e.content[-1:], e.is_spam) for e in examples] == [
        (b"2", True),
        (b"1", False),
        (b"3", False),
        (b"4", True),
        (b"5", False),
    ]


def test_a_class_may_be_an_archive(tmp_path):
    path = Path(shutil.make_archive(str(tmp_path / "junk"), "bztar", write(tmp_path / "junk", "spam_2/a")))
    assert list(read_examples([], spam=[path])) == [(b"spam_2/a", True, str(path / "spam_2/a"), None, None)]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["1.eml", "2.eml"], "holds neither spam/ and ham/ folders nor a table"),
        (["spam/1", "easy_ham/2"], "easy_ham/ is neither spam/ nor ham/"),
    ],
)
def test_unlabelled_folders(tmp_path, names, cause):
    with pytest.raises(DataError, match=f"{cause}.*--spam or --ham"):
        list(read_examples([write(tmp_path, *names)]))


def test_wrong_paths_are_reported_before_any_reading(tmp_path):
    with pytest.raises(DataError, match="absent: cannot be read"):
        next(read_examples([write(tmp_path, "spam/1")], ham=[tmp_path / "absent"]))


def test_a_table_is_not_taken_for_one_mail(tmp_path):
    with pytest.raises(DataError, match="is a table, not mail"):
        list(read_examples([], spam=[write(tmp_path, "texts.csv") / "texts.csv"]))
