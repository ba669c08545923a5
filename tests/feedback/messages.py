"""Model-written messages of a site whose words no base model knows."""

import random
import time

from tests.samples import HAM, SPAM, labelled_texts, mail

NOTE = "The ferry to Skagen leaves from the north pier at dusk, so bring the blue tent and both paddles along"
_SITE_HEADERS = b"Received: from relay.example.net by mx.site.example with ESMTPS\nTo: desk@site.example\n"
_SYLLABLES = ["ka", "lo", "mir", "tev", "su", "dra", "pon", "zi", "ule", "bex"]
_WORDS = [first + second + third for first in _SYLLABLES for second in _SYLLABLES for third in "nrst"]


def site_texts(count, seed=0):
    """Distinct (text, label) pairs, half of them spam. Each label favours its own half of the words."""
    chance, rows = random.Random(seed), []
    for number in range(count):
        own = _WORDS[number % 2 :: 2]
        words = chance.choices(own + _WORDS, k=chance.randint(8, 20))
        rows.append((" ".join(words), "spam" if number % 2 else "ham"))
    return rows


def site_mail(text):
    return _SITE_HEADERS + mail(text, subject=" ".join(text.split()[:3]))


def site_mails(count, seed=0):
    return [(site_mail(text), label) for text, label in site_texts(count, seed)]


PROBES = [
    *(SPAM, HAM, NOTE, mail(SPAM), mail(NOTE)),
    *(text for _, text in labelled_texts(10, seed=9)),
    *(message for message, _ in site_texts(20, seed=9) + site_mails(20, seed=9)),
]


def answers(classifier):
    return classifier.predict_many(PROBES).probabilities.tolist()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
