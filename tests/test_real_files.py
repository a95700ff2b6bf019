"""Files as crawlers, publishers and other tools really write them."""

import gzip
import json
import lzma
import textwrap

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import semrel_spark
from semrel_spark import UserError
from semrel_spark.corpus.readers.listing import list_inputs
from tests import writers
from tests.conftest import TINY, write_jsonl
from tests.reading import metadata, pieces, read

DOCUMENTS = ["Příliš žluťoučký kůň & < on .\nNext paragraph", "# second"]


@pytest.mark.parametrize("kind", writers.OTHER_WRITERS)
def test_only_the_text_is_read_and_the_rest_is_metadata(tmp_path, kind):
    path, content = tmp_path / f"a.{kind}", writers.OTHER_WRITERS[kind](DOCUMENTS)
    expected = [text.replace("\n", " | ") for text in DOCUMENTS]
    assert read(path, content, breaks=True) == read(path, content, breaks=True, task_bytes=300) == expected
    if kind not in ("parquet", "warc.wet"):
        assert [own["title"] for own in metadata(path, content)] == ["A title"] * 2
        assert metadata(path, content, metadata=False) == []


def conllu(*rows):
    return "".join(
        "\t".join([*row.split(), *["_"] * 9][:9] + ["SpaceAfter=No" if "!" in row else "_"]) + "\n"
        for row in rows
    )


VRT = "<!-- #vrt positional-attributes: word pos msd lemma -->\n"
WIKI = "'''Mills''' [[grind]]s [[Cereal|grain]].<ref name=a/>[[File:a.png|thumb|A [[b]]]]\n{|\n| cell\n|}\n== Use ==\n[[de:Mühle]]"
BOOK = "Title: Mill\nelectronic works\n*** START OF THE PROJECT GUTENBERG EBOOK MILL ***\nThe mill.\n"
BOOK += "*** END OF THE PROJECT GUTENBERG EBOOK MILL ***\nelectronic works\n"
WORD_RUNS = (
    "<w:p><w:txbxContent><w:p><w:t>Box</w:t></w:p></w:txbxContent><w:r><w:t>Smith</w:t></w:r>"
    '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>12</w:t></w:r>'
    "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r><w:r><w:t>met</w:t></w:r></w:p>"
)


@pytest.mark.parametrize(
    ("name", "content", "settings", "expected"),
    [
        (
            "a.jsonl",
            '{"text": ["The mill stands.", "Farmers bring grain."]}',
            {},
            "The mill stands . | Farmers bring grain .",
        ),
        (
            "a.txt",
            "The govern-\nment paid for the develop\xad\nment.",
            {"lang": "en"},
            "The government paid for the development .",
        ),
        (
            "a.txt",
            "A well-\nknown Anglo-\nSaxon king\nfell.",
            {"lang": "en"},
            "A well-known Anglo-Saxon king fell .",
        ),
        (
            "a.txt",
            "We met the harbour\nmaster.\nWe met him.",
            {},
            "We met the harbour master . | We met him .",
        ),
        ("a.txt", "\x1b[32mgreen\x1b[0m text", {}, "green text"),
        ("a.txt", "one sentence\nand another", {}, "one sentence | and another"),
        ("a.txt", BOOK * 2, {"document": "file"}, "The mill . | The mill ."),
        (
            "a.txt",
            f"First.\n{BOOK}to hear about new eBooks.\nLast.",
            {"document": "file"},
            "First . | The mill . | Last .",
        ),
        (
            "a.jsonl",
            '{"text": ["Good morning", "See you soon", "Thanks"]}',
            {"unwrap": False},
            "Good morning | See you soon | Thanks",
        ),
        ("a.jsonl", '{"text": ["我喜欢北京。", "好"]}', {"lang": "zh"}, "我 喜欢 北京 。 | 好"),
        ("a.vert", "The DT the\nmills NNS mill\n", {}, "The\tthe\tDT mills\tmill\tNNS"),
        (
            "a.html",
            "<p><ruby>漢字<rt>かんじ</rt></ruby> 19<sup>th</sup> mill<sup><a href=#2>2</a></sup></p>",
            {},
            "漢字 19th mill 2",
        ),
        (
            "a.xml",
            "<TEI><s><w>A</w><name><w>Prague</w></name><w>mill</w></s><s><forename>Jo</forename><surname>Li</surname></s></TEI>",
            {},
            "A Prague mill Jo Li",
        ),
        ("a.xml", "<bncDoc><teiHeader>Copyright</teiHeader><wtext><w>Mill</w></wtext></bncDoc>", {}, "Mill"),
        (
            "a.xml",
            '<rss><item><title>Mill</title><description><![CDATA[<p class="a">It&nbsp;<b>grinds</b></p>]]></description></item></rss>',
            {},
            "Mill | It grinds",
        ),
        ("a.xml", writers.as_mediawiki(["<div>Boxed [[File:A.jpg|thumb|Caption]]</div>"]), {}, "Boxed"),
        ("a.txt", 'Go<b>od</b>.<br /><A href="x y">So</a> a<b c>d', {}, "Good . | So a < b c > d"),
        ("a.json", json.dumps([{"text": "Tom &amp; Jo"}], indent=2), {"task_bytes": 9}, "Tom & Jo"),
        ("a.jsonl", '{"data": {"text": "inner"}}', {"column": "data.text"}, "inner"),
        ("a.parquet", writers.as_parquet([{"en": "inner"}]), {"column": "text.en"}, "inner"),
        ("a.jsonl", '[INFO] start\n{"text": "kept"}', {"bad_records": "skip"}, "kept"),
        ("a.zip", writers.as_zip({"../c/./a.txt": "kept"}), {}, "kept"),
        ("a.jsonl", json.dumps({"text": BOOK}), {}, "The mill ."),
        (
            "wiki_00",
            '<doc id="7" url="u" title="Mill">\nMill\n\nIt grinds.\n</doc>\n',
            {},
            "Mill | It grinds .",
        ),
        ("wiki_00", '{"id": "7", "text": "It grinds."}\n', {}, "It grinds ."),
        (
            "a.txt",
            "\n".join(textwrap.wrap("政府は新しい経済政策を発表した" * 9, 20)),
            {},
            "政府は新しい経済政策を発表した" * 9,
        ),
        ("a.csv", "1;Hallo, Welt\n", {"column": 2}, "Hallo , Welt"),
        ("a.csv", "Text;;\nid;text;year\n1;Hallo;2020\n", {}, "Hallo"),
        ("a.txt", "The govern¬\nment fell.", {}, "The government fell ."),
        ("a.docx", writers.as_docx("A", WORD_RUNS), {}, "A | Box | Smith met"),
        ("a.epub", writers.as_epub("A", '<audio/><p>mill<a epub:type="noteref">1</a></p>'), {}, "A | mill"),
        ("a.tsv", "1\tdeu\tDer Regen fällt.\n", {"column": 3}, "Der Regen fällt ."),
        ("a.csv", 'id,text\n1,"say \\"hi\\", then\ngo"\n', {}, 'say " hi " , then | go'),
        ("a.csv", 'text,path\n"a ""b""","c:\\"\n', {}, 'a " b "'),
        ("a.csv", '"row\nnumber",text\n1,fine\n', {}, "fine"),
        (
            "a.vert",
            "Dr.\t-\tNNS\n7\t@card@\tCD\nsåg\t|se|såg|\tV\nx\t|\tN\n",
            {"vertical_columns": ["word", "lemma", "tag"]},
            "Dr.\t\tNNS 7\t\tCD såg\tse\tV x\t\tN",
        ),
        ("a.vert", "dogs\tNNS\tdog-n\nbark\tVB\tbark-v\n", {}, "dogs\tdog\tNNS bark\tbark\tVB"),
        ("a.vert", "Dogs\tdogs\tdog\tN\nbark\tbark\tbark\tV\n", {}, "Dogs\tdog\tN bark\tbark\tV"),
        ("a.vrt", VRT + "went\tV\tPast\tgo\n", {}, "went\tgo\tV"),
        ("a.vert", "<paragraph>\n  <s>\ncaf&#233;\n  </s>\n<sentence>\nnext\n", {}, "café | next"),
        ("a.txt.xz", lzma.compress(b"one ") + bytes(4) + lzma.compress(b"two"), {}, "one two"),
        ("a.txt.gz", gzip.compress(b"padded") + bytes(100), {}, "padded"),
        ("a.html", '<meta charset="iso-8859-2"><p>kůň</p>'.encode("iso-8859-2"), {}, "kůň"),
        ("a.warc.gz", gzip.compress(writers.as_warc(["kůň"], "windows-1250")), {}, "kůň"),
        ("a.xml", writers.as_mediawiki([WIKI]), {}, "Mills grinds grain . | Use"),
        (
            "a.xml",
            '<TEI><p>Gov<lb break="no"/>\n ern <choice><sic>teh</sic><corr>the</corr></choice> <hi>m</hi>ill</p></TEI>',
            {},
            "Govern the mill",
        ),
        (
            "a.xml",
            "<TEI><p>Die Regie¬<lb/>\n<pb/>rung<lb/>zu Nord-<lb/>Ost</p>b</TEI>",
            {},
            "Die Regierung zu Nord-Ost | b",
        ),
        (
            "a.xml",
            "<book><title>Mill</title><part>It <i>grind</i>s\n  grain</part></book>".encode("utf-16"),
            {},
            "Mill | It grinds grain",
        ),
        (
            "a.zip",
            writers.as_zip(
                {
                    "b.tgz": writers.as_tar({"c.txt.gz": gzip.compress(b"deep")}),
                    "__MACOSX/._a.txt": "x",
                    "a.png": "x",
                }
            ),
            {},
            "deep",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_what_is_read(tmp_path, name, content, settings, expected):
    assert read(tmp_path / name, content, breaks=True, **settings) == [expected]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("L''''eau''' bout.\n\nC'est l'''Odyssée''.", "L'eau bout . | C'est l'Odyssée ."),
        ("''Titanic''{{'s}} ''{{lang|x}}'' crew", "Titanic's crew"),
        ("'''!Kung''' <nowiki>{|x|}</nowiki>\n[[!b]]<ref>c<ref name=d/>e</ref>", "! Kung { | x | } | ! b"),
        ("[[Bild:A.jpg|mini|Haus]] [[voy:Rome|Rome]]", "Rome"),
        ("mill{{snd}}town<BR>a</br>b<blockquote>c</blockquote>", "mill town a b c"),
        ('One.<ref name="a">x<ref>y</ref> Two<ref name=a / > <nowiki><ref></nowiki>', "One . x Two < ref >"),
        ("-{zh-cn:计算机; zh-tw:電腦;}- -{A}-", "计算机 A"),
        ("{{s-start}}\n|a\n|}\nOne\n<center>{| class=b\n!c\n{{end}}\nTwo\n{|\n|d\ne\n|}", "One | Two"),
    ],
)
def test_wiki_markup(tmp_path, markup, expected):
    assert read(tmp_path / "a.xml", writers.as_mediawiki([markup]), breaks=True) == [expected]


def test_one_bad_body_or_date_does_not_end_a_file(tmp_path):
    stale = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n<p>Whole</p>"
    crawl = writers.warc_record("response", 9, "application/http; msgtype=response", stale) + writers.as_warc(
        ["next"]
    )
    assert read(tmp_path / "a.warc", crawl) == ["next"]
    dated = pa.table({"text": ["kept"], "at": pa.array([16 * 10**14], pa.timestamp("ms"))})
    pq.write_table(dated, path := tmp_path / "a.parquet")
    assert read(path, path.read_bytes()) == ["kept"]


TAR = writers.as_tar({"a.txt": "one", "b.txt": "two"}, "")
LAUGHS = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt.xz", lzma.compress(b"one") + b"damage" + lzma.compress(b"two"), "truncated or damaged"),
        ("a.zip", writers.as_zip({"a.txt": "text"})[:-30], "truncated or damaged"),
        ("a.tar.gz", writers.as_tar({"a.txt": "text" * 999})[:-30], "truncated or damaged"),
        ("a.tar", b"no archive" * 200, "truncated or damaged"),
        ("a.tar", TAR[:1100], "lacks the zeros"),
        ("a.tar", TAR[:1024], "lacks the zeros"),
        ("a.tar", TAR[:1024] + b"x" + TAR[1025:], "damaged"),
        ("a.json", '[{"text": "a"},\n{"text"}]', "line 2: bad JSON"),
        ("a.warc", writers.as_warc(["one", "two"])[:-400], "truncated or damaged"),
        ("a.warc", writers.as_warc(["one", "two"]).replace(b"\r\n", b"\n"), "line ends were converted"),
        (
            "a.warc",
            writers.as_warc(["one\nmore\n" * 9, "two"]).replace(b"\r", b"").replace(b"\n", b"\r\n"),
            "damaged",
        ),
        ("a.zip", writers.as_zip({"a.txt": "kůň".encode("cp1250")}), "a.zip/a.txt, line 1.*--encoding"),
        ("a.zip", writers.as_zip({"a.txt": b"\n" * 120_000_000}), "expands to over"),
        (
            "a.zip",
            writers.as_zip({"b.zip": writers.as_zip({"c.zip": writers.as_zip({"d.zip": b""})})}),
            "nested over 3",
        ),
        ("a.xml", "<a>" * 100_000, "not well-formed XML"),
        ("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e9;</a>', "not well-formed XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><a>&e;</a>', "not well-formed XML"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_what_is_refused(tmp_path, name, content, message):
    (tmp_path / "secret.txt").write_text("secret")
    with pytest.raises(UserError, match=message):
        read(tmp_path / name, content)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.html", "<div>" * 100_000, "nested over"),
        ("a.html", "<p>kůň</p>".encode("cp1250"), "--encoding"),
        ("a.pdf", writers.as_pdf([[]]), "probably a scan"),
        ("a.pdf", writers.as_pdf([["A cover."], [], []]), "2 of its 3 pages have no text"),
        ("a.xml", '<posts><row Body="The mill"/></posts>', "no text between its tags"),
        ("a.pdf", writers.as_pdf([["Digitized by a library"]] * 5), "probably a scan"),
        ("a.pdf", "no PDF", "damaged"),
        ("a.docx", "no zip", "damaged"),
        ("a.epub", writers.as_zip({"a": "b"}), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_document_that_cannot_be_read_is_named(tmp_path, name, content, reason):
    (source,) = pieces(tmp_path / name, content)[1]
    assert reason in source.skipped[0].reason


def test_a_pdf_loses_its_line_ends_and_running_heads(tmp_path, speeches):
    text = " ".join(list(speeches.values())[100].split()[:1500])
    lines = textwrap.wrap(text, 80, break_on_hyphens=False)
    heads = ["Annual message"] * 5 + ["Appendix"] * 20  # the first is on few of the pages
    pages = [[heads[at // 5], *lines[at : at + 5], str(at)] for at in range(0, len(lines), 5)]
    assert read(tmp_path / "a.pdf", writers.as_pdf(pages), breaks=True) == read(
        tmp_path / "a.txt", text, breaks=True
    )


def test_a_raised_number_in_a_pdf_is_no_part_of_its_word(tmp_path):
    shown = "BT /F 10 Tf 9 9 Td (The government) Tj /F 6 Tf 4 Ts (12) Tj /F 10 Tf 0 Ts ( of covid19) Tj ET"
    assert read(tmp_path / "a.pdf", writers.as_drawn_pdf(shown)) == ["The government 12 of covid19"]


def test_other_fields_are_metadata(tmp_path):
    expected = [{"year": "2020", "genre": "news"}]
    for name, content in {
        "a.jsonl": '{"id": 1, "text": "a", "year": 2020, "genre": "news", "none": null}',
        "a.csv": "year,text,genre\n2020,a,news\n",
        "a.vert": '<doc id="1" year="2020" genre=\'news\'>\na\n',
        "a.conllu": "# newdoc id = 1\n# year = 2020\n# meta::genre = news\n# sent_id = 1\n# text = a\n"
        + conllu("1 a"),
    }.items():
        assert metadata(tmp_path / name, content) == expected


def test_a_multiword_token_is_quoted_as_written(spark, tmp_path):
    rows = (
        "1 Vamos ir",
        "2-3 al",
        "2 a a",
        "3 el el",
        "4 mercado mercado",
        "5-6 del _ _ _ _ _ _ _ !",
        "5 de de",
        "6 el el",
        "7 . .",
    )
    (tmp_path / "a.conllu").write_text(conllu(*rows))
    settings = TINY | {"examples.count": 1, "phrases.merge": False}
    result = semrel_spark.build(tmp_path / "a.conllu", tmp_path / "out", lang="es", settings=settings)
    assert "".join(result.examples("mercado")[0][:3]) == "Vamos al mercado del."
    assert [line.match for word in ("a", "el") for line in result.lines(word)] == ["al", "al", "del"]


def test_the_litter_of_spark_and_delta_is_passed_over(tmp_path):
    for name in ("_temporary/0/a.json", "_delta_log/0.json", "_old/a.json", "a.txt.zstd"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = list_inputs([str(tmp_path)], "auto")
    assert [file.uri for file in found.files] == [f"{tmp_path}/_old/a.json", f"{tmp_path}/a.txt.zstd"]
    assert len(found.passed_over) == 2


def test_a_glob_passes_over_a_result_and_no_broken_link(tmp_path):
    for name in ("a.txt", "result/.semrel", "result/report/a.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / ".#a.txt").symlink_to("an editor's lock")
    assert len(list_inputs([f"{tmp_path}/**/*.txt"], "auto").files) == 1
    (tmp_path / "more").symlink_to("unmounted")
    for location in (str(tmp_path), f"{tmp_path}/*/*.txt"):
        with pytest.raises(UserError, match="more is a link to unmounted"):
            list_inputs([location], "auto")


def test_strays_are_listed_and_do_not_end_a_run(spark, cli, tmp_path):
    lines = [f"line {i} of the crawl" for i in range(3000)]
    lines[1000], lines[2000] = "a \0 NUL", f"kept {'x' * 20_000} too"
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("\n".join(lines))
    (tmp_path / "in" / "b.zip").write_bytes(writers.as_zip({"scan.pdf": writers.as_pdf([[]])}))
    settings = TINY | {"run.task_bytes": 9000, "run.collocations_only": True}
    result = semrel_spark.build(tmp_path / "in", tmp_path / "out", lang="none", settings=settings)
    assert [row[:2] for row in result.skipped()] == [("a.txt", 1001), ("a.txt", 2001), ("b.zip/scan.pdf", 0)]
    assert "kept" in [row.word for row in result.frequencies(n=None)]
    assert "b.zip/scan.pdf" in cli("removed", result.root)[1]
    dry = cli("run", tmp_path / "in", "--lang", "none", "--dry-run")[1]
    assert all(place in dry for place in ("a.txt, line 1001", "a.txt, line 2001", "b.zip/scan.pdf"))


def test_a_misread_file_stops_the_run_and_the_dry_run(spark, cli, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(("plain words\n" * 500 + "kůň\n").encode("cp1250"))
    for option in (["--dry-run"], ["--out", tmp_path / "out"]):
        status, _, errors = cli("run", path, "--lang", "cs", *option)
        assert status == 2 and "a.txt, line 501" in errors and "--encoding" in errors


def test_a_dry_run_shows_the_text_and_doubts_the_language(cli, tmp_path, speeches):
    path = write_jsonl(tmp_path / "a.jsonl", [text := list(speeches.values())[0]])
    _, out, errors = cli("run", path, "--lang", "de", "--dry-run")
    assert text[:30] in out and "looks like en, not de" in errors
    assert not cli("run", path, "--lang", "en", "--dry-run")[2]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "text\r\nyes, indeed\r\nno; never\r\n", ["yes , indeed", "no ; never"]),
        ("a.txt", "caf&eacute; isn&rsquo;t x&copy=2", ["café isn\u2019t x&copy = 2"]),
        (
            "a.jsonl",
            '{"text": NaN}\n{"text": ["hi there", "how are you", "bye"]}',
            ["hi there how are you bye"],
        ),
        ("a.xml", "<body>Lead<h2>Head</h2><ul><li>fig</li><li>pear</li></ul></body>", ["Lead Head fig pear"]),
        ("a.xml", "<doc id='7'><page>one</page><page>two</page></doc>", ["one two"]),
        ("a.csv", "Exported,2024-01-01\nid,text\n1,hello", ["hello"]),
        ("a.csv", 'text\n"yes, indeed",\n', ["yes , indeed"]),
        ("a.txt", "the war<sup>12</sup> of the 19<sup>th</sup>", ["the war 12 of the 19th"]),
        ("a.xml", "<all><DOC><DOCNO>7</DOCNO><TEXT><![CDATA[<b>one</b>]]></TEXT></DOC></all>", ["one"]),
        ("a.xml", "<rss><item><description>A</description><encoded>A b</encoded></item></rss>", ["A b"]),
        ("a.html", "<BODY>" + "<P>word" * 3100, [" ".join(["word"] * 3100)]),
        ("a.html", "<svg>" + "<path/>" * 3100 + "</svg><p>word</p>", ["word"]),
        (
            "a.xhtml",
            '<html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>word</p></html>',
            ["word"],
        ),
        ("a.vert", "\x1b[1mone\x1b[0m\ntwo\n", ["one two"]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_no_text_is_lost_or_glued(tmp_path, name, content, expected):
    assert read(tmp_path / name, content) == expected


def test_a_cell_that_holds_the_name_of_the_column_is_no_header(tmp_path):
    with pytest.raises(UserError, match="no header row names"):
        read(tmp_path / "chat.csv", "id,type,content\n0,text,Hello\n1,text,Bye\n")


def test_a_text_inside_a_doc_has_its_attributes(tmp_path):
    content = '<doc id="d" year="1900">\n' + '<text genre="tale">\nword\n</text>\n' * 9 + "</doc>\n"
    assert metadata(tmp_path / "a.vert", content, task_bytes=40).count({"year": "1900", "genre": "tale"}) == 9


def test_text_after_a_book_without_its_licence_is_read(tmp_path):
    book = "*** START OF THE PROJECT GUTENBERG EBOOK X ***\nTale.\n*** END OF THE PROJECT GUTENBERG EBOOK X ***\n"
    assert " ".join(read(tmp_path / "a.txt", book + "More.\n" * 200)).count("More") == 200
