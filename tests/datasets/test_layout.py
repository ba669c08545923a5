import pytest

HELLO_BUY = [(False, "Hello there"), (True, "Buy now")]


@pytest.mark.parametrize(
    ("ham", "spam"),
    [
        ("HAM", " Spam "),
        ("0", "1"),
        ("0.0", "1.0"),
        ("0,00", "1.0E+00"),
        ("false", "TRUE"),
        ("no", "Yes"),
        ("not spam", "spam"),
        ("Non-Spam", "junk"),
        ("FALSCH", "WAHR"),
        ("ｈａｍ", "smishing"),
    ],
)
@pytest.mark.parametrize("header", ["", "label;text\n", "spam;text\n", "Klasse;Inhalt\n"])
def test_labels(pairs, header, ham, spam):
    assert pairs(f"{header}{ham};Hello there\n{spam};Buy now") == HELLO_BUY


@pytest.mark.parametrize(
    "content",
    [
        "text,label\nHello there,ham\nBuy now,spam",
        "Hello there,ham\nBuy now,spam",
        "x,y\nHello there,0\nBuy now,1",
        "0,1\nham,Hello there\nspam,Buy now",
        ",label,text,label_num\n0,ham,Hello there,0\n1,spam,Buy now,1",
        "1,ham,Hello there\n0,spam,Buy now",
        "COMMENT_ID,AUTHOR,CONTENT,CLASS\nz12,A very long name indeed,Hello there,0\nz13,Bo B,Buy now,1",
        "LABEL,TEXT,URL,EMAIL\nham,Hello there,yes,No\nspam,Buy now,No,No",
        "email,Nachricht,label\nsomebody@example.com,Hello there,0\nother@example.com,Buy now,1",
        "type,text,Spam/Ham\nsms,Hello there,ham\nsms,Buy now,spam",
        "label,predicted,text\n0,spam,Hello there\n1,spam,Buy now",
        "label,subject,sender\n0,Hello there,Ann Lee\n1,Buy now,Bo Ek",
    ],
)
def test_columns_are_found(pairs, content):
    assert pairs(content) == HELLO_BUY


def test_a_subject_is_joined_to_its_body(pairs):
    content = "Message ID,Subject,Message,Spam/Ham,Date\n0,Lunch,At noon?,ham,\n1,Win,,spam,\n2,,Hi,ham,"
    assert pairs(content) == [(False, "Lunch\nAt noon?"), (True, "Win"), (False, "Hi")]


@pytest.mark.parametrize(
    "choices", [{"label": "b", "text": "D"}, {"label": "2", "text": "4"}, {"label": 2, "text": 4}]
)
def test_columns_by_name_or_number(pairs, choices):
    assert pairs("a,b,c,d\n1,0,Some words,Hello there\n0,1,More words,Buy now", **choices) == HELLO_BUY


def test_several_text_columns(pairs):
    assert pairs("ham,Hi you,See you soon", text="2,3") == [(False, "Hi you\nSee you soon")]


def test_groups(read):
    examples = read("label,text,sender\nham,Hi, ann \nspam,Win,", group="sender")
    assert [example.group for example in examples] == ["ann", None]


@pytest.mark.parametrize(
    ("labels", "spam_label", "expected"),
    [
        ("good good bad", "Bad", [False, False, True]),
        ("1 0 1", "0", [False, True, False]),
        ("0 1 2", "1,2", [False, True, True]),
        ("1 -1 1", "-1", [False, True, False]),
        ("ham spam promo", "promo", [False, True, True]),
    ],
)
@pytest.mark.parametrize("header", ["", "Art,Inhalt\n"])
def test_own_labels(read, header, labels, spam_label, expected):
    content = header + "".join(f"{label},Some words\n" for label in labels.split())
    assert [example.is_spam for example in read(content, spam_label=spam_label)] == expected


@pytest.mark.parametrize(
    ("content", "choices", "place", "option"),
    [
        ("label,text\nham,a\nmaybe,b", {}, "row 3, column 'label': unknown label 'maybe'", "--spam-label"),
        ("label,text\n1,a\n2,b", {}, "row 3, column 'label': unknown label '2'", "--spam-label"),
        ("Art,Inhalt\nspma,a\nham,b\nham,c", {}, "row 2, column 'Art': unknown label", "--spam-label"),
        ("spma,Win a big prize\nham,b\nham,c", {}, "row 1, column 1: unknown label", "--spam-label"),
        (
            "label,text\nham,a\n,b",
            {"spam_label": "x"},
            "row 3, column 'label': the label is",
            "--label-column",
        ),
        (",Hello\nham,a\nspam,b", {}, "row 1, column 1: the label is missing", "--label-column"),
        ("a,b\ngood,Hi\nbad,Win", {}, "no column of 'a', 'b' holds labels", "--label-column"),
        ("a,b,text\n0,1,Hi\n1,1,Win", {}, "columns 'a', 'b' could each be the label", "--label-column"),
        ("is_ham,text\n1,Hi\n0,Win", {}, "'is_ham' seems to mark ham", "--spam-label"),
        ("text,ham\nHi,1\nWin,0", {}, "'ham' seems to mark ham", "--spam-label"),
        ("ham,My plan," + "long text " * 9, {}, "columns 2, 3 could each be the text", "--text-column"),
        ("label,id\nham,1\nspam,2", {}, "no column holds message text", "--text-column"),
        ("label,text\nham,Hi", {"text": "body"}, "no column is called 'body'", "--text-column"),
        ("label,text\nham,Hi", {"group": 0}, "no column is called '0'", "--group-column"),
        ("label,m,m\nham,a,b", {"text": "m"}, "several columns are called 'm'", "--text-column"),
    ],
)
def test_doubt_names_the_place_and_the_option(refusal, content, choices, place, option):
    message = refusal(content, **choices)
    assert place in message
    assert option in message
