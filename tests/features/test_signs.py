import pytest

from spamodds.features.signs import read_signs
from spamodds.message import parse

BANK = "From: North Bank <alerts@mail.northbank.co.uk>\n"


def signs(headers, html="<p>Hello</p>"):
    return set(read_signs(parse(f"{headers}Content-Type: text/html\n\n{html}".encode())).split())


def link(target, shown="Open"):
    return f'<a href="{target}">{shown}</a>' + " some words" * 20


def test_a_notice_whose_parts_agree():
    headers = f"{BANK}DKIM-Signature: v=1; d=northbank.co.uk; s=a\n"
    assert signs(headers, link("https://www.northbank.co.uk/a") + "North Bank plc") == {
        "sender-at-country-ending",
        "sender-at-subdomain",
        "sender-named-as-domain-at-country-ending",
        "text-names-sender-at-country-ending",
        "link-to-country-ending",
        "links-match-sender-at-country-ending",
    }


def test_a_mail_without_headers_or_links_has_no_signs():
    assert signs("") == set()


@pytest.mark.parametrize(
    ("headers", "html", "sign"),
    [
        (BANK, link("https://northbank.co.uk.example.com/"), "links-leave-sender"),
        (BANK, link("https://northbank.co.uk@example.com/"), "links-leave-sender"),
        (BANK, link("https://northbank.co.uk@example.com/"), "link-hides-behind-user-name"),
        (BANK, link("https://example.com/", "www.northbank.co.uk"), "link-shows-another-host"),
        (BANK, link("HTTP://192.0.2.7/login"), "link-to-ip-address"),
        (BANK, link("HTTP://192.0.2.7/login"), "links-all-unencrypted"),
        (BANK, link("https://a.pages.dev/"), "link-to-open-hosting"),
        (BANK, link("https://bit.ly/a"), "link-to-shortener"),
        (f"{BANK}Reply-To: agent@gmail.com\n", "", "replies-go-to-other-free-mail"),
        (f"{BANK}DKIM-Signature: d=example.com; s=a\n", "", "signed-by-another-domain"),
        ('From: "alerts@northbank.co.uk" <a@example.top>\n', "", "sender-at-novel-ending"),
        ("From: North Bank <a@example.com>\n", "", "sender-named-unlike-address"),
        ("From: Ana Reis <ana.reis@example.com>\n", "", "sender-named-as-mailbox"),
        ("From: ana@yahoo.co.jp (Ana)\n", "", "sender-at-free-mail"),
        (BANK, "Win<div hidden>" + "filler " * 300, "mostly-hidden-text"),
    ],
)
def test_each_sign_needs_its_cause(headers, html, sign):
    assert sign in signs(headers, html)
    assert sign not in signs(BANK, link("https://northbank.co.uk/"))
