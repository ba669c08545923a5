"""Small, model-written, labelled messages, and ways to run the command."""

import random
import subprocess
import sys

SPAM = "WINNER! Claim your free cash prize now, call 09061701234"
HAM = "Are we still meeting for lunch tomorrow?"

_SPAM_WORDS = f"{SPAM} urgent offer bonus win £500 text STOP guaranteed award voucher casino".split()
_HAM_WORDS = f"{HAM} sorry late home dinner thanks mum train see you later love weekend".split()
_COMMON_WORDS = ["the", "to", "and", "for", "today", "is", "a", "on"]


def labelled_texts(count=200, seed=0):
    """Distinct (is_spam, text) pairs, a third of them spam. Some words cross over, so no model is perfect."""
    chance = random.Random(seed)
    texts = {}
    while len(texts) < count:
        is_spam = len(texts) % 3 == 0
        own, other = (_SPAM_WORDS, _HAM_WORDS) if is_spam else (_HAM_WORDS, _SPAM_WORDS)
        texts[" ".join(chance.choices(own * 6 + other + _COMMON_WORDS * 4, k=chance.randint(4, 14)))] = (
            is_spam
        )
    return [(is_spam, text) for text, is_spam in texts.items()]


def mail(text, subject="A note", sender="ana@example.org"):
    return f"From: {sender}\nSubject: {subject}\nContent-Type: text/plain; charset=utf-8\n\n{text}\n".encode()


def write_table(path, rows):
    lines = [f"{'spam' if is_spam else 'ham'}\t{text}\n" for is_spam, text in rows]
    path.write_text("".join(["label\ttext\n", *lines]), encoding="utf-8")
    return path


def write_mail_folder(path, rows):
    for number, (is_spam, text) in enumerate(rows):
        folder = path / ("spam" if is_spam else "ham")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.eml").write_bytes(mail(text, subject=" ".join(text.split()[:3])))
    return path


def run(*arguments, stdin=b"", **options):
    """Run `spamodds` as a process of its own. Standard output and error come back as text."""
    command = [sys.executable, "-m", "spamodds", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=300, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done
