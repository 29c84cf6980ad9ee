"""The page, the OpenAPI page and the report, in a real browser."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from relation_tf.corpora.markers import parse_marked

TEXT = '😀👩‍👩‍👧 <img src=x onerror="document.title=1">\nMaria 🌻 Okafor was born in Lisbon.'
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    assert path, "Install Chromium; see BUILD.md."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page, asked, faults = browser.new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", faults.append)
    yield page
    assert all(url.startswith(("http://127.0.0.1:", "data:", "file:")) for url in asked)
    assert not faults
    page.close()


def mark(page, side, words):
    select = """(box, words) => {
        const start = box.value.indexOf(words);
        box.setSelectionRange(start, start + words.length);
    }"""
    page.locator("#text").evaluate(select, words)
    page.click(f"#mark-{side}")


def test_selected_spans_get_their_answer_and_text_stays_text(page, client, small_transformer):
    page.goto(str(client.base_url))
    page.fill("#text", TEXT)
    page.click("#mark-head")
    expect(page.locator("#message")).to_have_text("Select the head in the text first.")
    mark(page, "head", "Maria 🌻 Okafor ")
    mark(page, "tail", " Lisbon")
    marked = TEXT.replace("Maria 🌻 Okafor", "<e1>Maria 🌻 Okafor</e1>")
    (expected,) = small_transformer.explain(marked.replace("Lisbon", "<e2>Lisbon</e2>"))
    expect(page.locator("#predicted")).to_have_text(expected.prediction.predicted)
    expect(page.locator("#scores tr").first).to_contain_text(f"{expected.prediction.score:.1%}")
    assert "".join(page.locator("#words .head").all_text_contents()) == "Maria 🌻 Okafor"
    assert page.locator("#words").text_content() == TEXT
    heaviest = expected.words[0]
    expect(page.locator(f'#words [title="{heaviest.weight:.2f}"]')).to_have_text(heaviest.text)
    assert (page.title(), page.locator("img").count()) == ("relation-tf", 0)
    page.fill("#text", "😀 <e1>Maria Okafor</e1> was born in <e2>Lisbon</e2>.")
    expect(page.locator("#text")).to_have_value("😀 Maria Okafor was born in Lisbon.")
    expect(page.locator("#head")).to_have_text("Maria Okafor")
    page.fill("#text", "Another text.")
    expect(page.locator("#answer")).to_be_hidden()


def test_the_page_asks_for_the_token(page, serve, small_transformer):
    page.goto(str(serve(small_transformer.path, token="s3cret").base_url))
    page.fill("#text", "Maria Okafor was born in Lisbon.")
    mark(page, "head", "Maria Okafor")
    mark(page, "tail", "Lisbon")
    page.fill("#token", "“s3cret”")
    page.press("#token", "Enter")
    expect(page.locator("#message")).to_have_text("That is not the server's token.")
    page.fill("#token", "s3cret")
    page.press("#token", "Enter")
    expect(page.locator("#predicted")).to_have_text("born_in")


def test_the_page_finds_all_relations_and_text_stays_text(page, client, small_transformer):
    text = "Maria Okafor was born in Lisbon, said <img src=x>."
    (relation,) = small_transformer.extract(text)
    page.goto(str(client.base_url))
    page.fill("#text", text)
    page.click("#extract")
    score = f"{100 * relation.score:.1f}%"
    expect(page.locator("#relations td")).to_have_text(
        ["Maria Okafor", "born_in", "Lisbon", score, text]
    )
    assert page.locator("img").count() == 0


def test_the_extracted_page_shows_the_text_and_the_graph(page, small_transformer, tmp_path):
    text = "<b>{{ 7 }}</b> 😀 said it.\n\nMaria Okafor was born in Lisbon."
    (tmp_path / "a.txt").write_text(text)
    small_transformer.extract_to(tmp_path / "a.txt", tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator("mark.related")).to_have_text(["Maria Okafor", "Lisbon"])
    expect(page.locator("svg .edge text")).to_have_text(["born_in"])
    assert (page.locator(".text").text_content(), page.locator("b, script").count()) == (text, 0)


def test_the_openapi_page_needs_no_other_host(page, client):
    page.goto(f"{client.base_url}/docs")
    expect(page.locator(".opblock")).to_have_count(4)


def test_the_report_shows_the_scores_and_text_stays_text(
    page, small_transformer, demo_test, tmp_path
):
    text = "<img src=x> <e1>Maria <e2>Okafor</e2></e1> {{ 7 * 7 }}."
    examples = [*demo_test[:25], replace(parse_marked(text), label="<b>odd</b>", id="<i>")]
    scores = small_transformer.evaluate(examples, report=tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("strong").first).to_have_text(f"micro_f1 {scores.f1:.2f}")
    assert page.locator("#labels tbody th").all_text_contents() == list(scores.per_label)
    assert sum(int(cell or 0) for cell in page.locator("#confusion td").all_text_contents()) == 26
    assert sum(map(int, page.locator("#calibration td:last-child").all_text_contents())) == 26
    expect(page.locator("#threshold tbody th").first).to_have_text("0.01")
    expect(page.locator("#threshold polyline")).to_be_visible()
    expect(page.locator("#slices")).to_contain_text("distance: 0 to 4 words")
    shown = page.locator("#errors td:nth-child(4)").all_text_contents()
    assert (len(shown), shown) == (round(26 * (1 - scores.accuracy / 100)), sorted(shown)[::-1])
    expect(page.locator("#errors")).to_contain_text("<img src=x> Maria Okafor {{ 7 * 7 }}.")
    expect(page.locator("#errors td .head.tail")).to_have_text("Okafor")
    assert page.locator("img, b, i, script").count() == 0
