import csv
import re
from pathlib import Path

from spamodds_training.datasets import read_examples


def published(corpora, name):
    return [(e.is_spam, e.content) for e in read_examples([corpora / "as-published" / name])]


def test_the_uci_file_keeps_its_quote_marks(corpora):
    lines = (corpora / "as-published/SMSSpamCollection").read_text("utf-8").removesuffix("\n").split("\n")
    assert len(lines) == 5574
    expected = [(line.startswith("spam"), line.partition("\t")[2]) for line in lines]
    assert published(corpora, "SMSSpamCollection") == expected


def test_the_r_copy(corpora):
    with (corpora / "as-published/sms_spam.csv").open(encoding="utf-8", newline="") as file:
        expected = [(row["type"] == "spam", row["text"]) for row in csv.DictReader(file)]
    assert len(expected) == 5574
    assert published(corpora, "sms_spam.csv") == expected


def test_the_kaggle_copies_agree_with_each_other_and_with_the_original(corpora):
    kaggle = published(corpora, "spam.csv")
    assert (len(kaggle), sum(is_spam for is_spam, _ in kaggle)) == (5572, 747)
    assert kaggle == published(corpora, "spam.xlsx") == published(corpora, "spam-2.xlsx")

    # Kaggle's copy garbled quote marks and everything outside ASCII, and merged three rows into one.
    def bare(rows):
        return {(is_spam, re.sub(r"[^a-z0-9,]", "", text)) for is_spam, text in rows if text.isascii()}

    assert len(bare(kaggle) - bare(published(corpora, "SMSSpamCollection"))) <= 1


def test_a_mail_corpus_comes_in_date_order(corpora):
    examples = list(read_examples([corpora / "mail/foff-mailbox.tar.xz"]))
    assert sum(example.is_spam for example in examples) == 211
    assert [int(Path(example.source).name[:6]) for example in examples] == list(range(1, 401))
