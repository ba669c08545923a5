"""The page at `/`, in Chromium. The messages are model-written."""

import pytest
from playwright.sync_api import expect

from tests.running import serving
from tests.samples import HAM, SPAM, mail

TOKEN = "a-token-for-the-page-tests"
LATIN_MAIL = b"Subject: Lunch\r\nContent-Type: text/plain; charset=iso-8859-1\r\n\r\nAt the caf\xe9?\r\n"
HOSTILE_MAIL = f"""From: "<img src=/loaded>" <eve@example.org>
Subject: <script>document.title = 'ran'</script>
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html

<img src="/loaded" onerror="document.title = 'ran'"><iframe src="/loaded"></iframe>
<p>&lt;img src=/loaded&gt; {SPAM} <a href="http://prize.invalid/loaded">{"x" * 300}</a></p>
<p hidden>&lt;iframe src=/loaded&gt;</p>
--b
Content-Disposition: attachment; filename="<img src=loaded>.exe"

MZ
--b--
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def check(page, text):
    page.fill("#message", text)
    press(page, "Check")


def give_token(page, token):
    page.get_by_label("Token", exact=True).fill(token)
    page.keyboard.press("Enter")


def style(page, selector, name):
    return page.locator(selector).first.evaluate("(node, name) => getComputedStyle(node)[name]", name)


def test_a_text_gets_its_verdict_and_clues(page, server):
    text = f"{SPAM} {SPAM} sorry mum"
    answer = server.client.post("/explain", json={"text": text}).json()
    check(page, text)
    expect(page.locator("#label")).to_have_text("Spam")
    expect(page.locator("#announcement")).to_contain_text("chance of spam")
    expect(page.get_by_role("img", name="ham up to 10% and spam from 90%")).to_be_visible()
    expect(page.locator("#clues bdi")).to_have_text([clue["feature"] for clue in answer["clues"]])
    expect(page.locator(".passage")).to_have_text(text)
    track, needle = (page.locator(part).bounding_box() for part in (".track", ".track b"))
    assert (needle["x"] - track["x"]) / track["width"] == pytest.approx(answer["spam_probability"], abs=0.02)
    assert style(page, "mark.spam", "textDecorationStyle") != style(page, "mark.ham", "textDecorationStyle")


def test_clues_are_marked_as_whole_words(page):
    cases = [
        ("WIN a window, twin", {"win": 1}, ["spam WIN"]),
        ("Call\n now (a+b)", {"call now": 1, "(a": -1}, ["spam Call\n now", "ham (a"]),
        ("free lunch", {"free lunch": 1, "lunch": -2}, ["spam free ", "ham lunch"]),
        ("点击领取", {"击领": 1}, ["spam 击领"]),
        ("😀 İNDİRİM", {"İNDİRİM".lower(): 1}, ["spam İNDİRİM"]),
    ]
    script = """async ([text, weights]) => {
        const { marked } = await import("./static/marks.js");
        const clues = Object.entries(weights).map(([feature, weight]) => ({ feature, weight }));
        return [...marked(text, clues).children].map((mark) => `${mark.classList[1]} ${mark.textContent}`);
    }"""
    for text, weights, marks in cases:
        assert page.evaluate(script, [text, weights]) == marks


def test_examples_and_pastes_go_to_the_model_of_their_kind(page):
    for name, model in [("Scam text", "text-"), ("Phishing", "email-")]:
        press(page, name)
        expect(page.locator("#source")).to_contain_text(model)
    check(page, "URGENT: call now\n\nPlease")
    expect(page.locator("#source")).to_contain_text("text-")


def test_a_picked_or_dropped_file_is_sent_unchanged(page):
    with page.expect_file_chooser() as chooser:
        press(page, "Open .eml")
    chooser.value.set_files({"name": "picked.eml", "mimeType": "text/plain", "buffer": LATIN_MAIL})
    expect(page.locator(".passage")).to_have_text("At the café?")
    script = """(bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], "dropped.eml"));
        return transfer;
    }"""
    transfer = page.evaluate_handle(script, list(LATIN_MAIL.replace(b"At", b"Near")))
    page.dispatch_event("h1", "drop", {"dataTransfer": transfer})
    expect(page.locator(".passage")).to_have_text("Near the café?")


def test_a_hostile_mail_stays_text_and_fits_a_phone(page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.set_viewport_size({"width": 320, "height": 640})
    check(page, HOSTILE_MAIL)
    for inert in ["<script>", "<img src=/loaded> WINNER", "http://prize.invalid/loaded", "loaded>.exe"]:
        expect(page.locator("#read")).to_contain_text(inert)
    expect(page.locator("#result").locator("a, img, script, iframe")).to_have_count(0)
    assert page.title() == "spamodds"
    assert not [url for url in requested if "loaded" in url]
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_policy_forbids_markup_and_framing(page, server):
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>markup</b>'")
    policy = server.client.get("/").headers["content-security-policy"].split("; ")
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy)
    assert server.client.get("/static/page.py").status_code == 404


def test_it_works_by_keyboard_under_a_path_prefix_and_in_the_dark(visit, server):
    page = visit(server, "/tools/spam/")
    light = style(page, "body", "backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert style(page, "body", "backgroundColor") != light
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.insert_text(HAM)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#label")).to_have_text("Not spam")


def test_cards_are_shown_and_counts_follow_the_server(page, server):
    cards = server.client.get("/model").json()["models"]
    expect(page.locator("#cards h3")).to_contain_text([card["model"] for card in cards])
    server.client.post("/predict", content=mail(SPAM))
    checked = sum(
        server.client.get("/metrics", headers={"Accept": "application/json"})
        .json()["verdicts_total"]
        .values()
    )
    expect(page.locator("#counts dd").first).to_have_text(f"{checked:,}", timeout=10_000)


def test_a_trained_models_card_shows_only_the_figures_that_it_has(page, server):
    evaluation = server.client.get("/model").json()["models"][0]["evaluation"]
    card = page.locator("#cards article").first
    expect(card.locator("dt")).to_have_text(["Accuracy at 0.5"])
    expect(card.locator("dd")).to_have_text([f"{evaluation['accuracy']:.1%}"])
    expect(card).to_contain_text(f"On {evaluation['messages']} held-out messages.")


def test_a_card_shows_credits_languages_and_left_out_sources(page, server):
    cards = server.client.get("/model").json()
    cards["models"][0] |= {"credits": ["Ana's texts"], "languages": ["tr"]}
    cards["models"][0]["evaluation"]["left_out"] = [
        {"source": "club", "truth": "ham", "ham": 6, "unsure": 3, "spam": 1}
    ]
    page.route("**/model", lambda route: route.fulfill(json=cards))
    page.reload()
    for shown in ["Ana's texts", "Turkish", "60.0%30.0%10.0%"]:
        expect(page.locator("#cards")).to_contain_text(shown)


def test_errors_say_what_went_wrong(page):
    check(page, " ")
    expect(page.get_by_role("alert")).to_contain_text("nothing to check")
    for reply, words in [
        (lambda route: route.fulfill(status=413, json={"detail": "send less"}), "413: send less"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), "check the proxy"),
        (lambda route: route.abort(), "did not answer"),
    ]:
        page.route("**/explain", reply)
        check(page, HAM)
        expect(page.get_by_role("alert")).to_contain_text(words)


def test_correcting_and_undoing_with_the_token(visit, text_model):
    with serving("--model", text_model, env={"SPAMODDS_TOKEN": TOKEN}) as server:

        def reports():
            return server.client.get("/model").json()["feedback"]["site_reports"]["text"]

        page = visit(server)
        check(page, HAM)
        press(page, "This is spam")
        give_token(page, "not the token")
        expect(page.locator("#why-token")).to_contain_text("That token is wrong")
        give_token(page, TOKEN)
        expect(page.locator("#label")).to_have_text("Spam")
        press(page, "This is not spam")
        expect(page.locator("#label")).to_have_text("Not spam")
        press(page, "Undo")
        expect(page.locator("#receipt")).to_have_text("Back to spam.")
        assert reports() == {"ham": 0, "spam": 1}
        assert page.context.storage_state() == {"cookies": [], "origins": []}

        with page.expect_navigation():
            press(page, "Forget the token")
        check(page, SPAM)
        expect(page.locator("#why-token")).to_contain_text("The clues need the token")
        expect(page.locator("#label")).to_be_visible()
        expect(page.locator("#reasons")).to_be_hidden()
        give_token(page, TOKEN)
        expect(page.locator("#reasons")).to_be_visible()
        press(page, "This is not spam")
        press(page, "Undo")
        expect(page.locator("#receipt")).to_have_text("Forgotten.")
        assert reports() == {"ham": 0, "spam": 1}
