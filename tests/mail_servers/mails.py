"""Model-written mails, and what must hold of a tagged one."""

import re
from email import message_from_bytes

from tests.samples import HAM, SPAM, labelled_texts, mail

SPAM_MAIL = mail(f"{SPAM} urgent offer bonus voucher", subject="WINNER! Claim your prize")
HAM_MAIL = mail(f"{HAM} sorry late, see you later", subject="lunch tomorrow?")
VARIED = [SPAM_MAIL, HAM_MAIL, *(mail(text) for _, text in labelled_texts(30, seed=1))]

FORGED = b"X-Spam-Flag: forged\nx-spam-status: forged,\n\tfolded\nX-Spam: forged\nX-SPAM-FLAG: forged too\n"
AWKWARD = b"\n.\n..dots\ntrailing space \n\n\nX-Spam-Flag: in the body\n\xe9\xff 8-bit\n" + b"x" * 900 + b"\n"


def body_of(raw):
    return re.split(rb"\n\r?\n", raw, maxsplit=1)[1]


def flags_of(raw):
    return message_from_bytes(raw).get_all("X-Spam-Flag", [])


def probability_of(raw):
    return float(message_from_bytes(raw)["X-Spam-Probability"])


def without_tags(raw):
    """Drop the run of headers that tagging puts on top."""
    return re.sub(
        rb"X-Spam-Flag: (?:YES|NO)\r?\n(?:.*\n){3,5}?X-Spam-Checker-Version: .*\n", b"", raw, count=1
    )
