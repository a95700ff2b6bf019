import contextlib
import functools
import itertools
import json
import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

import semrel_spark
from semrel_spark.report.server import serving
from semrel_spark.report.site import write_site
from tests.conftest import random_corpus

SOURCES = ("disk", "served")
VIEWS = "overview word compare lines collocations triage tree path keywords review".split()
_ARABIC = str.maketrans("abcdefghiklmnoprstuvxzPV", "ابثدحفغهخكلمنصضرستطظشزضظ")


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as found:
        yield found


@pytest.fixture(scope="package")
def chromium(playwright):
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        pytest.skip("Chromium is not installed")
    return playwright.chromium.launch(executable_path=found, args=["--disable-background-networking"])


@pytest.fixture(scope="package")
def address(tmp_path_factory):
    """The explorer of a result, from one of the SOURCES."""
    with contextlib.ExitStack() as servers:

        @functools.cache
        def of(result, source):
            if source == "served":
                return servers.enter_context(serving(semrel_spark.load(result.root), "127.0.0.1", 0))
            return write_site(semrel_spark.load(result.root), tmp_path_factory.mktemp("report"), 100).as_uri()

        yield of


class Tab:
    """A page that fails its test on any script error, or on a request to anywhere else."""

    def __init__(self, context, home):
        self.page, self.home, self.problems = context.new_page(), home, []
        self._visits = itertools.count()  # so that every address is a new one
        self.page.set_default_timeout(20_000)
        folder = home.removesuffix("index.html")
        self.page.on("pageerror", self.problems.append)
        self.page.on("console", lambda own: "Failed to load" in own.text or self.problems.append(own.text))
        self.page.on(
            "request",
            lambda own: own.url.startswith((folder, "blob:", "data:")) or self.problems.append(own.url),
        )

    def __getattr__(self, name):
        return getattr(self.page, name)

    @contextlib.contextmanager
    def leading_to(self, view):
        """Waits until what is done inside has drawn this view anew, whole."""
        self.page.evaluate("document.querySelector('.page')?.setAttribute('data-old', '')")
        yield
        self.page.wait_for_selector(f"[data-ready={view}]:not([data-old])")

    def open(self, expected=None, **parameters):
        with self.leading_to(
            expected or parameters.get("view", "word" if "word" in parameters else "overview")
        ):
            self.page.goto(f"{self.home}#{urlencode(parameters | {'visit': next(self._visits)})}")

    def rows(self, selector):
        """The text of each cell of the tables in an element."""
        script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        return self.page.locator(f"{selector} tbody tr").evaluate_all(script)

    def download(self, action):
        with self.page.expect_download() as started:
            action()
        return Path(started.value.path())


@pytest.fixture
def visit(chromium, address):
    """Opens a tab on the explorer of a result."""
    tabs = []

    def tab(result, source="disk", width=1280, browser=chromium, **options):
        context = browser.new_context(viewport={"width": width, "height": 700}, **options)
        tabs.append(Tab(context, address(result, source)))
        return tabs[-1]

    yield tab
    for own in tabs:
        own.context.close()
    assert [problem for own in tabs for problem in own.problems] == []


@pytest.fixture(scope="package")
def arabic(spark, tmp_path_factory):
    """Made-up words in Arabic letters, with a field of metadata."""
    folder = tmp_path_factory.mktemp("arabic")
    records = (
        {"text": text.translate(_ARABIC), "topic": f"t{i % 3}"} for i, text in enumerate(random_corpus(3, 60))
    )
    (folder / "corpus.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return semrel_spark.build(
        folder / "corpus.jsonl", folder / "out", lang="ar", settings={"text.lemmatizer": "none"}, spark=spark
    )


@pytest.fixture(scope="package")
def format_1(tmp_path_factory):
    shutil.unpack_archive(
        Path(__file__).parent.parent / "results/format-1.zip", folder := tmp_path_factory.mktemp("old")
    )
    return semrel_spark.load(folder)
