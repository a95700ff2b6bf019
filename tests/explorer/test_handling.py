"""Searching, folding, going back, saving, printing, and requests that fail."""

import csv
import random
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pypdfium2
import pytest
from playwright.sync_api import expect

from semrel_spark.query.rows import cell
from tests.explorer.conftest import SOURCES, VIEWS, Tab


@pytest.mark.parametrize("source", SOURCES)
def test_what_is_typed_is_found_or_explained(visit, real, arabic, source):
    tab = visit(real, source)
    for typed, entry in {
        "ARMIES": "army",
        "UNITED states": "United States",
        "coffee,": "coffee",
        "united_states": "United States",
    }.items():
        tab.open(word=typed)
        expect(tab.locator("h1")).to_have_text(entry)
    for typed, told in {
        "the": "is a stop word",
        "univeristy": "university",
        "tàriff": "tariff",
        "1917": "is a number",
    }.items():
        tab.open(word=typed)
        expect(tab.locator(".card").first).to_contain_text(told)
        expect(tab.locator("#query")).to_have_value(typed)
    listed = next(row for row in real.collocations(n=100) if not real.lookup(cell(row.words)))
    tab.open(word=f'"{cell(listed.words)}."')
    assert [cell(listed.words), cell(listed.count)] in [row[:2] for row in tab.rows("#phrases")]
    expect(tab.locator("blockquote").first).to_be_visible()
    for parameters in (
        {"view": "word"},
        {"word": " "},
        {"view": "tree", "node": "x", "open": "x.-1"},
        {"view": "triage", "axes": "9", "zoom": "x"},
        {"view": "review", "row": "x"},
    ):
        tab.open(**parameters)
        expect(tab.locator(".failure")).to_have_count(0)
    tab.open("overview", view="constructor")
    (tab := visit(arabic, source)).open(word=f"{arabic.words[0][0]}\u064e\u0640{arabic.words[0][1:]}")
    expect(tab.locator("h1")).to_have_text(arabic.words[0])


def test_suggestions_by_arrow_keys(visit, real):
    (tab := visit(real)).open()
    tab.keyboard.press("/")
    tab.keyboard.type("tar")
    count, chosen = tab.locator("#suggestions li").count(), []
    for key in ("Down", "Up", "Up", "Up", "Down", "Down", "Down"):
        tab.keyboard.press(f"Arrow{key}")
        chosen.append(tab.get_attribute("#query", "aria-activedescendant"))
    assert chosen == [
        own if own is None else f"suggestion-{own}"
        for own in (0, None, count - 1, count - 2, count - 1, None, 0)
    ]


def test_a_tap_on_a_suggestion_opens_its_word(visit, real):
    (tab := visit(real, width=390, has_touch=True, is_mobile=True)).open()
    tab.tap("#query")
    tab.keyboard.type("tarif")
    box = tab.locator("#suggestions li").first.bounding_box()
    with tab.leading_to("word"):
        tab.touchscreen.tap(box["x"] + 30, box["y"] + box["height"] / 2)
    tab.wait_for_timeout(400)  # a stray click would come by now
    expect(tab.locator("h1")).to_have_text("tariff")


def test_the_weakest_link_shows_and_folded_rows_open(visit, real):
    tab, rng, folded = visit(real), random.Random(0), 0
    for a, b in (rng.sample(real.words, 2) for _ in range(6)):
        tab.open(view="path", a=a, b=b)
        chain = real.chain(a, b, 0)
        weakest = next(link for link in chain if link.weakest)
        expect(tab.locator(".weakest")).to_have_text(
            f"{weakest.a} – {weakest.b} {cell(weakest.distance)} weakest"
        )
        while (more := tab.get_by_role("button", name=re.compile("more (links|joins)"))).count():
            more.first.click()
            folded += 1
        with tab.leading_to("path"):
            tab.reload()
        assert tab.locator("#chain .word:first-child").all_inner_texts() == [link.a for link in chain]
        expect(tab.locator("#climb li")).to_have_count(len(real.path(a, b)))
    assert folded


def test_back_reload_and_a_link_keep_the_place(visit, real):
    (tab := visit(real)).open(view="tree")
    tab.locator(".unfold").nth(30).click()
    tab.locator(".dot").last.click()
    tab.mouse.wheel(0, 120)
    tab.wait_for_timeout(400)
    state = "[Math.round(scrollY / 3), document.querySelector('.dendrogram').innerText]"
    before, link = tab.evaluate(state), tab.url
    with tab.leading_to("word"):
        tab.locator(".dendrogram .word").last.dispatch_event("click")
    other = visit(real)
    for own, action in ((tab, tab.go_back), (tab, tab.reload), (other, lambda: other.goto(link))):
        with own.leading_to("tree"):
            action()
        top, text = own.evaluate(state)
        assert top == pytest.approx(before[0], abs=1) and top > 0 and text == before[1]


def test_zooming_out_keeps_the_word(visit, real):
    (tab := visit(real)).open(word="wheat")
    while (out := tab.get_by_role("link", name="Zoom out")).count():
        with tab.leading_to("tree"):
            out.click()
        expect(tab.locator(".marked")).to_have_text("wheat")
    expect(tab.locator("h2")).to_have_text(f"{len(real.words):,} words")


def test_a_dendrogram_copies_and_prints(visit, real):
    (tab := visit(real, width=768)).open(view="tree")
    assert all(
        re.match(r"\+\s+[^,]+(, [^,]+)+ [\d,]+ words", own) for own in tab.locator(".label").all_inner_texts()
    )
    assert len({*tab.locator(".axis .strip span").all_inner_texts()}) == 3
    pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tab.pdf(format="A4"))]
    assert len(pages) == 1 and all(size in pages[0] for size in tab.locator(".label small").all_inner_texts())


def test_the_scatter_is_filtered_and_tapped(visit, real):
    (tab := visit(real, width=390, has_touch=True)).open(view="triage", only="excluded")
    assert all(group.size for group in real.triage()) and len(tab.rows("#groups")) == len(real.triage())
    assert tab.locator(".chart .tick").count() > 6
    tab.tap(".chart")
    expect(tab.locator("#picked")).to_contain_text("excluded")


def test_tables_and_pictures_are_saved(visit, real, awkward):
    (tab := visit(awkward)).open(word="plain")
    path = tab.download(tab.get_by_label("Save neighbours as CSV").click)
    words = {row["Word"] for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())}
    assert {"'=cmd", '"q"', "'1,000", "</script>"} <= words and len(words) == len(
        awkward.similar("plain", 50)
    )
    tab.open(view="tree")
    picture = ElementTree.parse(tab.download(tab.get_by_label("Save dendrogram as SVG").click))
    assert "</script>" in [own.text for own in picture.iter("{http://www.w3.org/2000/svg}text")]
    tab = visit(real)
    for view in VIEWS:
        tab.open(view=view, word="army", a="army", b="navy", query="army")
        for content, kind in (("table", "CSV"), (".chart, .dendrogram", "SVG")):
            for card in tab.locator(".card", has=tab.locator(content)).all():
                assert card.get_by_role("button", name=f"as {kind}").count(), view
        for own in tab.get_by_role("button", name="as SVG").all():
            assert len(ElementTree.parse(tab.download(own.click)).getroot())


def test_a_review_by_keyboard_saves_files_that_export_reads(visit, cli, real, tmp_path):
    (tab := visit(real)).open(view="review")
    first, second, third = (row[:2] for row in tab.rows("main")[:3])
    other = Tab(tab.context, tab.home)
    other.open(view="review", row=2)
    for key in "arkkrua":
        tab.keyboard.press(key)
    other.keyboard.press(">")
    with tab.leading_to("review"):
        tab.reload()
    (tmp_path / "earlier.txt").write_text(
        f"# mine\r\ntv, telly => television\r\n{', '.join(second)}", "utf-16"
    )
    tab.set_input_files("[name=accept]", tmp_path / "earlier.txt")
    expect(tab.get_by_text("3 accepted and 1 rejected")).to_be_visible()
    accept, reject = (tab.download(lambda key=key: tab.keyboard.press(key)) for key in "sd")
    assert accept.read_text().splitlines() == [
        ", ".join(first),
        " => ".join(third),
        "# mine",
        "tv, telly => television",
    ]
    assert (
        cli("export", real.root, "synonyms", tmp_path / "out.txt", "--accept", accept, "--reject", reject)[0]
        == 0
    )
    written = (tmp_path / "out.txt").read_text().splitlines()
    assert " => ".join(third) in written and ", ".join(second) not in written


def test_a_failed_request_is_tried_again(visit, real, tmp_path):
    tab = visit(real, "served")
    tab.route("**/api/entry*", lambda route: route.abort(), times=1)
    tab.open(word="army")
    expect(tab.locator("h1")).to_have_text("army")

    (tab := visit(real)).open()
    piece = Path.from_uri(tab.home).with_name("data") / f"words-{real.ids['wheat'] // 32}.js"
    shutil.move(piece, tmp_path / "piece")
    try:
        tab.open(word="wheat")
        expect(tab.locator(".failure")).to_contain_text("is missing")
    finally:
        shutil.move(tmp_path / "piece", piece)
    with tab.leading_to("word"):
        tab.click("text=Try again")
    expect(tab.locator("h1")).to_have_text("wheat")


def test_a_served_concordance_is_whole(visit, real):
    (tab := visit(real, "served")).open(
        view="lines", query='[lemma="army"] "and"', sort="right", where="file.decade>=1900"
    )
    with tab.leading_to("lines"):
        tab.get_by_role("link", name="Next").click()
    expected = real.lines('[lemma="army"] "and"', 100, sort="right", where=["file.decade>=1900"])
    assert tab.rows(".concordance") == [*map(list, expected[50:])] and tab.inner_text(
        "#total strong"
    ) == cell(expected.total)
    tab.open(view="lines", query="[lemma=")
    expect(tab.locator(".card")).to_contain_text("The query needs")
