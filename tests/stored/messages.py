"""Model-written messages that between them touch every feature family."""

import hashlib

from spamodds.features import FAMILIES, Extractor, read_as

TEXTS = [
    "WINNER!! Claim your £900 prize at www.example.com/win or call 09061701234",
    "ok see you at 7, I'll bring the   snacks 😀",
    "Ваш код 4821. 验证码请勿泄露。पुरस्कार 𝐅𝐑𝐄𝐄 gi\u200bft",
]
MAIL = b"""\
Received: from relay.example.net (192.0.2.7) by mx.example.org; Tue, 10 Mar 2026 03:12:44 +0000
From: North Bank <alerts@secure-mail7.example.net>
Reply-To: desk@gmail.com
Date: Tue, 10 Mar 2026 03:12:44 +0000
Subject: =?utf-8?q?Claim_your_=C2=A3500_today?=
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html; charset=utf-8

<p>Urgent offer! <a href="http://bit.ly/a1">www.example.com</a></p><div hidden>lunch tomorrow</div>
--b
Content-Type: application/pdf; name="free voucher.pdf"

x
--b--
"""
MESSAGES = [*TEXTS, MAIL]


def digest_columns(family):
    matrix = Extractor([family]).extract(read_as(FAMILIES[family].kind, MESSAGES))
    assert len(matrix.indices), f"no message here has a feature of {family}"
    return hashlib.sha256(repr([matrix.indptr.tolist(), matrix.indices.tolist()]).encode()).hexdigest()[:16]
