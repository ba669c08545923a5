"""What filters and mailboxes wrote into a mail. A model that saw it would learn to copy the label."""

import re

_VERDICT_WORDS = (
    "spam|junk|phish|virus|malware|scanned|scanner|scanresult|filter|verdict|classification"
    "|(?:grey|gray|white|black|block|allow)list|dnsbl|score"
)
_FILTERS = (
    "amavis|aol-vss|assp|barracuda|bayes|bogosity|brightmail|canit|clx|cm-analysis|cmae|cnfs|crm114|ctch|dcc"
    "|eop|esva|fe-|foff|forefront|gdata|hornet|ironport|kas-|klms|kse|me-vs|mimecast|mlf|mras|nai-|pmx"
    "|proofpoint|pyzor|razor|rbl|rg-vs|sa-|sasi|sophos|tm-as|tmase|trend|ui-.*report|vade|vr-|zoho-av"
    "|authority-analysis|message-delivery|message-info|sid-result|ms-oob-tlc|ymailisg"
    "|avg-|bulk|cloudmark|eset|icl-|mailprotector|mdav|pstn|purgate|recommended-action|smartscreen"
    "|ms-exchange-organization-(?:scl|pcl|bcl)"
)
_MAILBOX_STATUS = (
    "status|keywords|uid|imap|gmail-labels|gm-labels|gm-thrid|gm-msgid|mozilla-|evolution|kmail-|label$"
    "|folder|account-key|offlineimap|tuid|apple-(?:action|movetofolder)|quarantine"
)
# These two patterns are seldom needed and slow to compile, so `re` does that on first use.
_ADDED_HEADER = (
    r"(?:status|scl|bcl|pcl|(?:x-)?(?:old|original)-subject)$"
    rf"|x-(?:{_FILTERS}|{_MAILBOX_STATUS})|.*(?:{_VERDICT_WORDS})"
)

_TAG = (
    r"(?:(?:possible|probable|probably|suspected|suspect|likely|potential|maybe)[ -]?)?"
    r"(?:spam|junk|bulk|phish(?:ing)?)"
    r"(?:[ -]?(?:e-?mail|mail|high|medium|low|score|detected|suspected|test))?"
    r"[ :=?!]{0,3}(?:\(? ?-?[\d./%]{1,12} ?\)?)?"
)
_SUBJECT_TAG = (
    rf"(?i)(?:\*{{1,9}} ?{_TAG} ?\*{{1,9}}|\+{{2,9}} ?{_TAG} ?\+{{2,9}}"
    rf"|[\[{{(<]\*{{0,9}} ?{_TAG} ?\*{{0,9}}[]}})>]|^spam:):? *"
)


def is_added_header(name: str) -> bool:
    """Whether a lower-case header name is a filter's verdict or a mailbox's status."""
    return re.match(_ADDED_HEADER, name) is not None


def without_tags(subject: str) -> str:
    lowered = subject.lower()
    may_have_tag = "spam" in lowered or "junk" in lowered or "bulk" in lowered or "phish" in lowered
    return re.sub(_SUBJECT_TAG, "", subject).strip() if may_have_tag else subject
