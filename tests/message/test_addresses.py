"""The kernel that finds bare addresses, beside its plain specification."""

import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from spamodds.message import Link, compose, parse
from spamodds.message.limits import MAX_VALUE

REST = r"""[^\s<>"\]\[{}|^`。、]*"""
SCHEME = r"(?i:(?<=(https:))|(?<=(http:))|(?<=(ftp:)))"
HOST = r"(?:[\w\[](?a:[\w.:@-])*+(?<=[\da-fA-F])\](?=[:/])|\w)"
DOMAIN = r"(?:(?<=\w\.[a-z]{2})|(?<=\w\.[a-z]{3})|(?<=\w\.[a-z]{4}))"
FROM_SLASH = re.compile(rf"(?:{SCHEME}//{HOST}|{DOMAIN}/(?=\w)){REST}")
FROM_WWW = re.compile(rf"(?<![\w/.@=-])[wW]{{3}}\.\w{REST}")
HOST_BACKWARDS = re.compile(r"[a-zA-Z\d.-]*+(?![\w/@])")
PUNCTUATION = ".,;:!?'*"

FRAGMENTS = """
    http:// HTTPS:// ftp:// / // www. WWW. w . .com/ .de/ .museum/
    a ab 1 - _ @ = : [ ] [::1] ( ) , ' < é 中 。 € 🎉
    """.split()


def addresses(text):
    spans = [found.span() for found in FROM_WWW.finditer(text)]
    for found in FROM_SLASH.finditer(text):
        if found.lastindex:
            spans.append((found.start(found.lastindex), found.end()))
        elif host := HOST_BACKWARDS.match(text[: found.start()][::-1][:100]):
            spans.append((found.start() - len(host[0].rstrip(".-")), found.end()))
    return list({without_punctuation(text[start:end][:MAX_VALUE]): None for start, end in sorted(spans)})


def without_punctuation(address):
    address = address.rstrip(PUNCTUATION)
    if address.endswith(")") and address.count(")") > address.count("("):
        return address[:-1].rstrip(PUNCTUATION)
    return address


@settings(max_examples=1000)
@given(st.lists(st.sampled_from([*FRAGMENTS, " ", "\n"]), min_size=4, max_size=20).map("".join))
@example("(see http://[::1]:80/a_(b)), or a.com/b,www.c.de。" + "a" * 120 + ".org/" + "é" * 3000)
def test_the_kernel_finds_what_the_specification_does(text):
    assert [link.target for link in compose(text).links] == addresses(text)


def test_an_address_shown_by_an_anchor_that_leads_nowhere_is_a_link():
    links = parse(b'Content-Type: text/html\n\n<a href="">www.example.com</a>').links
    assert links == [Link("www.example.com", "")]
