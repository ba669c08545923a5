import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamodds.message import clean, clean_all
from spamodds.message.limits import MAX_TEXT

TRICKY = "aeoAP .\u0301\u0316\u200b\u00a0\ud800аеоРнαμ𝐚ᴀﬁ…\u1100\u1161가ｶﾞ"
texts = st.text(st.characters() | st.sampled_from(TRICKY), max_size=30)


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("pr\u200bi\u00adz\u2062e\ufeff\U000e0041", "prize"),
        ("win\u00a0big\u3000now\u2800go", "win big now go"),
        ("𝐅𝐑𝐄𝐄 Ｗｉｎ ⓦⓘⓝ ᴡɪɴ 🅵🆁🅴🅴 f̲r̲e̲e̲", "FREE Win win win FREE free"),
        ("ﬁne… cafe\u0301 ｶﾞ", "fine... café ガ"),
        ("Pаypаl раураl ΑΡΡLΕ p\u200bа\u200by", "Paypal paypal APPLE pay"),
        ("Пpивeт Kαλημέρα", "Привет Καλημέρα"),
        ("Pаy 5μg сор çеk", "Pay 5μg сор çek"),
        ("Paypaӏ", "Paypal"),
        ("مـــرحبا", "مرحبا"),
        ("half \ud83d", "half \ufffd"),
    ],
)
def test_disguises_come_off(text, cleaned):
    assert clean(text) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "Привет, оса! SMS про сор",
        "Καλημέρα, ΤΟ ΝΕΟ",
        "आपने बड़ा पुरस्कार जीता",
        "Değerli ışık İÇİN",
        "Tiếng Việt",
        "좋아요 ㅋㅠ",
        "请登录PayPal账户",
        "مرحبا שָׁלוֹם สวัสดี",
        "£5 “Brand™” don´t 🎉",
    ],
)
def test_honest_text_stays(text):
    text = unicodedata.normalize("NFC", text)
    assert clean(text) == text


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_is_untouched(text):
    assert clean(text) is text


@given(st.text("aeoAßéǆﬁ½²Ａ .\u0301\u0316\u0323\u1100\u1161\u11a8가ｶﾞ", max_size=8))
def test_plain_spelling_is_nfkc(text):
    assert clean(text) == unicodedata.normalize("NFKC", text)


@given(st.lists(texts))
def test_a_batch_is_cleaned_like_each_text(batch):
    cleaned = clean_all(batch)
    assert cleaned == [clean(text) for text in batch]
    "".join(cleaned).encode()


@pytest.mark.parametrize(
    "unit", [" ", "\n\t", "\u00a0", "\u200b", "\0", "a", "-=", "so on and ", "\u0301\u0316"]
)
def test_padding_does_not_push_text_out(unit):
    padding = unit * (4 * MAX_TEXT // len(unit))
    [cleaned] = clean_all([f"{padding} claim your prize {padding}"])
    assert "claim your prize" in cleaned
    assert len(cleaned) <= MAX_TEXT


def test_a_text_that_is_too_long_keeps_both_ends():
    [cleaned] = clean_all([" ".join(f"½{number}" for number in range(100_000))])
    assert cleaned.startswith("1⁄20 ")
    assert cleaned.endswith(" 1⁄299999")
    assert MAX_TEXT // 2 < len(cleaned) <= MAX_TEXT
