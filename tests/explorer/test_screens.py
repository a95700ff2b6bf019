"""Every screen, in each way that people reach it, and for results that lack something."""

import zipfile

import pytest
from playwright.sync_api import expect

import semrel_spark
from semrel_spark.report.site import write_site
from tests import jars
from tests.conftest import TINY
from tests.explorer.conftest import SOURCES, Tab

# Text that is cut off, or that sticks out of the screen and not inside something that scrolls.
_CUT = """() => [...document.querySelectorAll("main *, header *")].filter(own => {
    if (own.closest("svg, .scrolls, .strip, select") || !own.checkVisibility()) return false;
    const box = own.getBoundingClientRect(), clips = getComputedStyle(own).overflowX !== "visible";
    return box.right > innerWidth + 0.5 || box.left < -0.5
        || (clips && own.scrollWidth > own.clientWidth && !own.matches("input"));
}).map(own => own.outerHTML.slice(0, 100))"""
_SERIOUS = """async () => (await axe.run({preload: false, resultTypes: []})).violations
    .filter(own => ["serious", "critical"].includes(own.impact))
    .map(own => [own.id, own.nodes[0].html, own.nodes[0].failureSummary])"""
_WAYS = {
    "mouse": lambda own: own.click(),
    "touch": lambda own: own.tap(),
    "keyboard": lambda own: own.press("Enter"),
}


def tour(tab, result, way, check):
    """Through every screen by its own links and buttons."""

    def use(selector, view=None):
        if view is None:
            return _WAYS[way](tab.locator(selector).first)
        with tab.leading_to(view):
            use(selector)
        expect(tab.locator(".failure")).to_have_count(0)
        return check()

    word = result.words[12]
    tab.open()
    check()
    tab.fill("#query", word)
    if way == "keyboard":
        tab.press("#query", "ArrowDown")
    chosen = tab.locator("#suggestions li").first.inner_text()
    use("#query" if way == "keyboard" else "#suggestions li", "word")
    expect(tab.locator("h1")).to_have_text(chosen)
    use("#neighbours .why", "compare")
    expect(tab.locator("#shared tbody tr").first).to_be_visible()
    use("#verdict p a", "path")
    use("#chain .why", "compare")
    use("#verdict .word", "word")
    use(".title .count", "lines")
    expect(tab.locator(".concordance mark").first).to_be_visible()
    use("nav >> text=Dendrogram", "tree")
    rows = tab.locator(".dendrogram li").count()
    use(".unfold")
    assert tab.locator(".dendrogram li").count() > rows
    use(".zoom", "tree")
    use("nav >> text=Collocations", "collocations")
    use("tbody .word", "word")
    use("nav >> text=Triage", "triage")
    points = tab.locator("text=Show all").inner_text()
    use("text=Zoom in")
    expect(tab.get_by_text(points, exact=True)).to_have_count(0)
    use("nav >> text=Keywords", "keywords")
    tab.fill("[name=query]", word)
    use(".choices button", "keywords")
    expect(tab.locator("#trend rect").first).to_be_attached()
    expect(tab.locator("#key-words .word").first).to_be_visible()
    use("nav >> text=Synonyms", "review")
    if tab.locator("#candidate").count():
        use("text=Accept")
        expect(tab.get_by_text("1 accepted and 0 rejected")).to_be_visible()


@pytest.mark.parametrize(
    ("source", "direction", "width", "way", "is_checked"),
    [
        ("disk", "ltr", 320, "touch", True),
        ("disk", "rtl", 768, "mouse", False),
        ("disk", "rtl", 1280, "keyboard", False),
        ("served", "rtl", 320, "touch", False),
        ("served", "ltr", 768, "keyboard", False),
        ("served", "rtl", 1280, "mouse", True),
    ],
)
def test_every_screen(visit, real, arabic, source, direction, width, way, is_checked):
    """If `is_checked`, for accessibility too: once in light colours, and once in dark."""
    result, seen = real if direction == "ltr" else arabic, set()
    tab = visit(
        result, source, width, has_touch=way == "touch", color_scheme="dark" if way == "mouse" else "light"
    )
    if is_checked:
        tab.add_init_script(zipfile.Path(*jars.fetch(jars.AXE), "axe.min.js").read_text("utf-8"))

    def check():
        assert tab.evaluate(_CUT) == []
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        for own in tab.locator("#neighbours table, .dendrogram, blockquote, .concordance table").all()[:3]:
            expect(own).to_have_css("direction", direction)
        if is_checked and (view := tab.get_attribute(".page", "data-view")) not in seen:
            assert tab.evaluate(_SERIOUS) == []
            seen.add(view)

    tour(tab, result, way, check)


def every_view(tab, word):
    """The text of each view that is offered. None of them may fail."""
    tab.open()
    links = tab.locator("nav a").evaluate_all("links => links.map(own => own.hash.slice(6))")
    texts = {}
    for view in [*links, "word"]:
        tab.open(view=view, word=word, a=word, b="dog", query=word)
        expect(tab.locator(".failure")).to_have_count(0)
        texts[view] = tab.inner_text("main")
    return texts


@pytest.fixture(scope="module")
def empty(build):
    """A build refuses a corpus with under two words. This has no neighbour, join or collocation."""
    return build(["the fox", "dog"])


@pytest.fixture(scope="module")
def collocations_only(build):
    return build(
        ["red fox", "a red fox ran"], {"run.collocations_only": True, "collocations.min_documents": 1}
    )


@pytest.mark.parametrize("source", SOURCES)
def test_an_empty_result(visit, empty, source):
    texts = every_view(visit(empty, source), "fox")
    assert all("None." in texts[view] for view in ("word", "collocations", "triage", "review"))


@pytest.mark.parametrize("source", SOURCES)
def test_collocations_only_and_no_quotations(visit, collocations_only, source):
    texts = every_view(tab := visit(collocations_only, source), "fox")
    assert "red fox" in texts["collocations"] and "collocations only" in texts["word"]
    assert not {"tree", "lines"} & texts.keys() and tab.rows("#phrases")[0][:2] == ["red fox", "2"]
    assert not any("a red fox ran" in text for text in texts.values())


@pytest.mark.parametrize("source", SOURCES)
def test_a_result_of_format_1(visit, format_1, source):
    texts = every_view(tab := visit(format_1, source), "Cats")
    assert tab.rows("#neighbours")[0][0] == "dog" and "does not hold its text" in texts["word"]
    assert format_1.why("cat", "dog").shared[0].context in texts["compare"]
    assert format_1.examples("cat")[0].after.strip() in texts["lines"]


@pytest.mark.parametrize("source", SOURCES)
def test_a_forest_of_awkward_words(visit, awkward, source):
    tab = visit(awkward, source)
    assert "separate trees" in every_view(tab, "far")["tree"]
    for word in ("</script>", "null", "#tag", "b\\c", '"q"', "a=>b"):
        tab.fill("#query", word)
        with tab.leading_to("word"):
            tab.press("#query", "Enter")
        expect(tab.locator("h1")).to_have_text(word)
        expect(tab.locator("#examples mark").first).to_have_text(word)
    tab.open(view="path", a="far", b="plain")
    expect(tab.locator("h2")).to_have_text("No path")
    tab.open(word="<img src=x onerror=alert(1)>")
    assert tab.locator("main img").count() == 0 and "<img" in tab.inner_text("h1")


def test_a_small_folder_says_what_it_lacks(visit, real, tmp_path):
    tab = visit(real)
    tab = Tab(tab.context, write_site(real, tmp_path, senses=0, words=40).as_uri())
    texts = every_view(tab, real.words[40])
    assert "only for the 40 commonest words" in texts["word"] and tab.rows("#neighbours") and not tab.problems
    tab.open(word=real.words[39])
    assert tab.rows("#window")[0][0] == real.contexts(real.words[39])[0].word


def test_a_result_of_a_data_frame(visit, spark, tmp_path):
    frame = spark.createDataFrame([("the red fox saw the dog",)], "text string")
    result = semrel_spark.build(frame, tmp_path, lang="en", settings=TINY)
    for source in SOURCES:
        assert "From a DataFrame" in every_view(visit(result, source), "fox")["overview"]
