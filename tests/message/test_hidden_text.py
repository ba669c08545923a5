import pytest

from spamodds.message import parse


def read(html):
    return parse(f"Content-Type: text/html\n\n{html}".encode())


@pytest.mark.parametrize(
    "html",
    [
        '<div style="DISPLAY : None !important"><p style="display:block">word</div>',
        "<p hidden>word",
        '<p style="visibility:hidden">word',
        '<p style="opacity:0">word',
        '<p style="font-size:0"><b style="font-size:2em">word',
        '<p style="font-family:&quot;A B&quot;;font-size:1px">word',
        '<p style="font:0/0 a">word',
        '<div style="max-height:0;overflow:hidden">word',
        '<div style="position:absolute;left:-9999px">word',
        '<div style="text-indent:-100em">word',
        '<p style="color:transparent">word',
        '<p style="color:rgba(0, 0, 0, 0)">word',
        '<font color="#FFFFF3">word',
        '<font color="white">word',
        '<body text="#ffffff">word',
        '<body bgcolor="000000"><p style="color:rgb(1,2,3)">word',
        '<p style="color:navy;background:navy">word',
        "<style>/* a */ p { margin:0 } .a, .b { display:none }</style><p class='x b'>word",
        "<style><!-- #a { font-size:0 } --></style><p id=a>word",
        "<style>@media print { p { margin:0 } } p.a { color:#fff }</style><p class=a>word",
        '<p style="display:none!important;display:block">word',
        "<style>.a { display:none !important }</style><p class=a style='display:block'>word",
        "<style>#a { display:none } .b { display:block }</style><p id=a class=b>word",
        "<style>@media screen { .a { display:none } }</style><p class=a>word",
        "<style>.b .a { display:none }</style><div class=b><p class=a>word",
        "<style>div > p { font-size:0 }</style><div><p>word",
        "<style>.a.b { visibility:hidden }</style><p class='a b'>word",
        "<style>p[=, [data-x] { display:none }</style><p data-x>word",
        "<style>.b p, p[class=b] { display:block !important }</style><p style='display:none'>word",
        '<p style="color:#0000">word',
        '<p style="color:#ffffffff">word',
        '<p style="color:hsl(0, 0%, 100%)">word',
        '<p style="color:rgb(100%, 100%, 100%)">word',
        '<p style="color:red;background:#f00">word',
        '<p style="transform:scale(0)">word',
        '<p style="position:absolute;clip:rect(0 0 0 0)">word',
        '<p style="margin-left:-9999px">word',
    ],
)
def test_hidden(html):
    message = read(html)
    assert (message.text, message.hidden) == ("", "word")


@pytest.mark.parametrize(
    "html",
    [
        '<p style="display:none"><p>word',
        '<img style="display:none">word',
        '<p style="display:none;display:block">word',
        '<p style="mso-display:none;line-height:0;opacity:0.5;height:0">word',
        '<div style="visibility:hidden"><p style="visibility:visible">word',
        '<div style="font-size:0"><p style="font-size:0.9rem">word',
        '<div style="font-size:0"><p style="font:bold 14px Arial">word',
        '<div style="font-size:0"><font size=2>word',
        '<p style="font-size:0.8em">word',
        '<table bgcolor="#003366"><tr><td style="color:#fff">word',
        '<table><tr><td background="a.png" bgcolor="#fff" style="color:#fff">word',
        '<p style="background:url(a.png);background-color:#fff;color:#fff">word',
        '<p style="color:#fff"><a href="https://example.com">word',
        '<style>.box p { font-size:14px }</style><div class=box style="font-size:0"><p>word',
        "<style>body { background:#000 }</style><p style='color:#fff'>word",
        "<style>@media (max-width:400px) { .a { display:none } }</style><p class=a>word",
        "<style>.b .a, .a:hover, td.a { display:none }</style><p class=a>word",
        "<style>.a { display:none }</style><p class=a style='display:block'>word",
        "<style>.a { display:block !important }</style><p class=a style='display:none'>word",
        "<style>.a { display:none } .b { display:block }</style><p class='b a'>word",
        "<style>p { color:#000 } * { color:#fff }</style><p>word",
        "<style>.a { display:none } .b .a { display:block }</style><div class=b><p class=a>word",
        "<style>.a { display:none } @media (max-width:400px) { .a { display:block } }</style><p class=a>word",
        "<style>@media print { .b .a { display:none } }</style><div class=b><p class=a>word",
        "<style media=print>.a { display:none }</style><p class=a>word",
        '<div style="color:#fff"><p style="color:initial">word',
        '<p style="color:#fff;text-shadow:0 0 1px #000">word',
        '<p style="background:linear-gradient(red,blue);background-clip:text;color:transparent">word',
        '<p style="color:hsl(0, 100%, 50%)">word',
        '<img alt="word">',
        '<img alt="logo">word',
    ],
)
def test_visible(html):
    message = read(html)
    assert (message.text, message.hidden) == ("word", "")


def test_only_a_block_breaks_a_word():
    html = '<b style="display:block">on<i>e</i></b>t<b style="display:inline-block">wo</b>&nbsp; three'
    assert read(html).text == "one two three"
