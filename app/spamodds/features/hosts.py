"""What can be told of a host name without looking anything up.

These rules and lists belong to released feature families, so they never change. The Public Suffix List
would be more exact, but each update of it would move the answers of stored models.
"""

import re
from functools import lru_cache

from msgspec import Struct

_SECOND_LEVELS = frozenset("ac co com edu go gob gouv gov ne net nhs or org".split())
_FREE_MAIL = frozenset(
    """
    126 163 aol att bk btinternet comcast daum free gmail gmx googlemail hanmail hotmail icloud inbox
    libero list live mail me msn naver orange outlook proton protonmail qq rambler rediffmail seznam sina
    t-online tuta tutanota uol verizon wanadoo web wp yahoo yandex ymail zoho zohomail
    """.split()
)
_SHORTENERS = frozenset(
    """
    bit.ly bitly.com buff.ly clck.ru cutt.ly did.li goo.gl goo.su is.gd lnkd.in ow.ly qrco.de rb.gy
    rebrand.ly s.id short.gy shorturl.at t.co t.ly t.me tiny.cc tinyurl.com u.to v.gd wa.me
    """.split()
)
_OPEN_HOSTING = frozenset(
    """
    000webhostapp.com amazonaws.com appspot.com azurewebsites.net backblazeb2.com blogspot.com
    cloudflare-ipfs.com cloudfront.net cloudfunctions.net ddns.net digitaloceanspaces.com duckdns.org
    dweb.link firebaseapp.com github.io glitch.me godaddysites.com googleapis.com herokuapp.com ipfs.io
    linodeobjects.com netlify.app ngrok-free.app ngrok.io onmicrosoft.com onrender.com pages.dev r2.dev
    replit.app run.app surge.sh vercel.app web.app webflow.io weebly.com windows.net wixsite.com
    workers.dev
    """.split()
)
_ESTABLISHED_ENDINGS = frozenset({"com", "org", "net", "edu", "gov", "mil", "int"})
_RESOLD_COUNTRIES = frozenset({"cc", "cf", "ga", "gq", "ml", "pw", "su", "tk", "ws"})
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{5}")


class Host(Struct, frozen=True):
    name: str
    """The label that was registered: `example` of `mail.example.co.uk`."""
    sort: str
    is_free_mail: bool = False
    oddities: tuple[str, ...] = ()


@lru_cache(4096)
def read_host(host: str) -> Host:
    """`host` is in lower case."""
    labels = host.strip(".").split(".")
    ending = labels[-1]
    if not ending[:1].isalpha():
        return Host(host, "ip-address")
    depth = 3 if len(labels) > 2 and len(ending) == 2 and labels[-2] in _SECOND_LEVELS else 2
    domain, name = ".".join(labels[-depth:]), labels[-depth:][0]
    if domain in _SHORTENERS:
        sort = "shortener"
    elif domain in _OPEN_HOSTING:
        sort = "open-hosting"
    elif ending in _ESTABLISHED_ENDINGS:
        sort = "established-ending"
    else:
        sort = "country-ending" if len(ending) == 2 and ending not in _RESOLD_COUNTRIES else "novel-ending"
    oddities = {
        "at-subdomain": len(labels) > depth,
        "host-unpronounceable": _CONSONANTS.search(host),
        "domain-has-digits": any(map(str.isdigit, name)),
        "domain-has-hyphen": "-" in name,
    }
    is_free_mail = name in _FREE_MAIL and len(labels) == depth
    return Host(name, sort, is_free_mail, tuple(filter(oddities.get, oddities)))
