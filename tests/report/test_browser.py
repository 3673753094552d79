"""The page as a reader meets it, in headless Chromium."""

import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import ruisui
from ruisui.text.tokenizer import Tokenizer

HOSTILE = [
    "</script>",
    "<!--",
    "<!--<script>",
    "<img src=x onerror=document.title=1>",
    "__proto__",
    "constructor",
    "&amp;",
    "$script",
    "\"'`${1}\\",
    "a\u2028b",
]
BOXES = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a report. The test fails if the page logs anything, throws, or asks for any file but itself."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))

    def visit(report, width=1200):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(report.path.as_uri())
        settle(page)
        return page

    yield visit
    page.close()
    assert not problems


def settle(page):
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def choices(page):
    return page.locator("#choices bdi").all_text_contents()


def assert_apart(labels, least):
    boxes = labels.evaluate_all(BOXES)
    assert len(boxes) >= least
    for one, other in combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) < 1.5, (one, other)


def test_every_section_is_drawn(visit, report, model):
    page = visit(report)
    assert f"{len(model):,} words in 32 dimensions" in page.inner_text("#summary")
    assert page.locator("#examples figure").count() == 2 * len(model.patterns)
    assert page.locator("#patterns tbody th").all_inner_texts() == [pattern.name for pattern in model.patterns]
    assert page.locator(".grids td").count() == 7 * 3
    assert "Patterns held out from refining\n\nNo test set was given" in page.inner_text("#scores")
    scores = report.data["scores"][0]["totals"][0]["scores"]
    assert page.locator("#scores tfoot [data-stage]").all_text_contents()[:4] == [f"{score:.1%}" for score in scores]
    heights = [box["y"] for box in page.locator("#loss circle").evaluate_all(BOXES)]
    assert np.corrcoef(heights, model.history["losses"])[0, 1] < -0.999


def test_scores_are_shown_with_their_coverage(visit, write, model, own_tests):
    page = visit(write(model, *own_tests, map_size=20))
    rows = {
        row[0]: row[1:]
        for row in (line.replace("\n", "").split("\t") for line in page.locator("#scores tr").all_inner_texts())
    }
    assert rows["half known"][2:] == ["50.0%", "60"]
    assert rows["unknown"] == ["–", "–", "0.0%", "1"]
    assert rows["ratings.txt"][1:] == [f"{ruisui.evaluate(model, own_tests[1]).spearman:.3f}", "97.5%", "40"]
    assert "held out" not in page.inner_text("#scores")


def test_searching_and_walking_by_keyboard(visit, report, model, language):
    page, stem = visit(report), language.stems[0]
    page.get_by_role("searchbox").fill(stem[:-1].upper())
    assert choices(page) == [word for word in model if word.startswith(stem[:-1])]
    search(page, stem)
    neighbours = [word for word, _ in model.similar(stem)]
    assert choices(page) == neighbours
    assert page.inner_text("#labels .chosen") == stem
    for key in "ArrowDown", "ArrowDown", "Enter", "Enter":  # the second neighbour, and then its first
        page.keyboard.press(key)
    assert page.inner_text("#status h3") == model.similar(neighbours[1])[0].word
    search(page, "no such word")
    assert (page.inner_text("#status h3"), choices(page)) == ("No match", [])


def test_the_map_answers_keys_and_the_pointer(visit, report):
    page = visit(report)
    canvas, whole = page.locator("canvas"), page.inner_html("#labels")
    views = []
    for key in "+", "ArrowLeft", "0":
        canvas.press(key)
        settle(page)
        views.append(page.inner_html("#labels"))
    assert whole != views[0] != views[1] != views[2] == whole
    label = page.locator("#labels bdi").first
    word = label.inner_text()
    label.click(force=True)  # the click falls through to the canvas
    assert page.inner_text("#status h3") == word


@pytest.mark.parametrize("width", [320, 760, 1400])
def test_labels_never_collide_and_the_page_fits(visit, report, language, width):
    page = visit(report, width)
    assert_apart(page.locator("#labels bdi"), least=8)
    search(page, language.stems[0])
    assert_apart(page.locator("#labels bdi"), least=8)
    for figure in page.locator("#examples svg").all():
        assert_apart(figure.locator("text"), least=4)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_light_and_dark(visit, report):
    page = visit(report)
    for scheme, colour in ("dark", "rgb(18, 20, 24)"), ("light", "rgb(247, 246, 242)"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", colour)


def test_the_policy_bars_other_scripts_and_files(browser, report):
    page = browser.new_page()
    page.goto(report.path.as_uri())
    barred = page.evaluate(
        """() => new Promise((resolve) => {
            const barred = [];
            document.onsecuritypolicyviolation = (event) => {
                if (barred.push(event.effectiveDirective) === 2) resolve(barred);
            };
            setTimeout(resolve, 5000, barred);
            document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 1" }));
            document.body.append(Object.assign(new Image(), { src: "beside-the-page.png" }));
        })"""
    )
    assert sorted(barred) == ["img-src", "script-src-elem"]


def test_words_stay_text(visit, write, model, language, tmp_path):
    """They go into the map, the title, a test's names, a parallelogram and a pattern."""
    names = dict(zip(model.words[3:], [*HOSTILE, "\udc80", "w" * 5_000], strict=False))
    start = replace(model.unrefined(), words=[names.get(word, word) for word in model])
    vectors = ruisui.refine(start, pairs=[(*pair, "<b>") for pair in combinations(HOSTILE[:4], 2)])
    test = tmp_path / "<i>.tsv"
    test.write_text(": <u>\n" + "\t".join(HOSTILE[:4]))
    title = "</title><script>document.title=1</script> $data"
    page = visit(write(vectors, test, title=title, map_size=30), width=320)
    for word in HOSTILE:
        search(page, word)
        assert page.text_content("#status h3") == word
        assert choices(page)
    assert page.title() == page.inner_text("h1") == title
    assert HOSTILE[:4] in [card.locator("h3 bdi").all_text_contents() for card in page.locator("article").all()]
    assert "<b>" in page.locator("#patterns th").all_inner_texts()
    assert "<i>.tsv" in page.inner_text("#scores")
    assert "<u>" in page.inner_text("#scores")
    assert (page.locator("img, u").count(), page.locator("script").count()) == (0, 2)
    search(page, "www")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_japanese(visit, write, model):
    kana = str.maketrans(
        dict(zip("abdefghiklmoprstuvwxyz", "アバダエ書語本イ学ル山オパ寺ス川ウ京はがをズ", strict=True))
    )
    vectors = replace(model.unrefined(), words=[word.translate(kana) for word in model], tokenizer=Tokenizer("ja"))
    page = visit(write(ruisui.refine(vectors), map_size=200), width=390)
    assert "川ア" in page.locator("#patterns mark").all_inner_texts()
    word = next(word for word in vectors if "バ" in word)
    search(page, word.replace("バ", "ﾊﾞ"))
    expect(page.locator("#labels .chosen:lang(ja)")).to_have_text(word)
    assert_apart(page.locator("#labels bdi"), least=4)  # long words, on a phone
    assert_apart(page.locator("#examples svg").first.locator("text"), least=4)


def reloaded(model, path, save):
    save(model, path)
    return ruisui.load(path)


LESSER_MODELS = {
    "imported": (
        lambda model, path: reloaded(model, path, ruisui.Vectors.export),
        {"#summary": "imported", "#patterns": "not been refined", "#training": "another tool"},
    ),
    "compact": (
        lambda model, path: reloaded(model, path, lambda model, path: model.save(path, compact=True)),
        {"#analogies": "A compact model", "#scores": "not a fair test"},
    ),
    "unrefined": (
        lambda model, _: model.unrefined(),
        {"#analogies": "no before and after", "#patterns": "spelling alone", "#scores": "nothing was held out"},
    ),
    "the paper's method": (
        lambda model, _: ruisui.refine(model, method="matsuoka-lepage"),
        {"#analogies": "Before refining", "#patterns": "keeps no patterns", "#scores": "not a fair test"},
    ),
    "counted": (
        lambda model, _: replace(model.unrefined(), history={"training": {"method": "svd"}}),
        {"#training": "factorised from counts"},
    ),
    "one epoch of three words": (
        lambda *_: ruisui.train(["a b c"] * 50, dim=4, epochs=1, sample=0),
        {"#map": "all 3 words", "#analogies": "no analogies", "#scores": "too few", "#training": "in epoch 1."},
    ),
    "item ids": (
        lambda model, _: ruisui.refine(ruisui.Vectors([f"sku-{n}" for n in range(len(model))], model.matrix)),
        {"#analogies": "no analogies", "#patterns": "item ids", "#scores": "too few"},
    ),
    "rows that are equal, zero or not finite": (
        lambda *_: ruisui.Vectors(list("abcde"), [[1], [1], [1], [0], [np.nan]]),
        {"#map": "less 2 whose vectors are zero"},
    ),
    "two words": (lambda *_: ruisui.Vectors(["a", "b"], np.eye(2)), {"#map": "all 2 words"}),
    "one word": (lambda *_: ruisui.Vectors(["a"], [[1]]), {"#map": "at least two words"}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", LESSER_MODELS)
def test_what_a_model_cannot_show_is_explained(visit, write, model, tmp_path, kind):
    make, notes = LESSER_MODELS[kind]
    page = visit(write(make(model, tmp_path / "model"), map_size=40))
    for section, note in notes.items():
        assert note in page.inner_text(section)
    assert not any(stray in page.inner_html("main") for stray in ("undefined", "NaN", "null", "Infinity"))
