"""A list of documents, saved in each input format."""

import csv
import io
import json
import tarfile
import zipfile
from html import escape

import pyarrow as pa
import pyarrow.parquet as pq

from semrel_spark.corpus.tokens import words_of


def as_jsonl(documents):
    return "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in documents)


def as_csv(documents, delimiter=",", header=("id", "text")):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows([header, *enumerate(documents)])
    return file.getvalue()


def as_columns(documents, opening, row, closing=""):
    rows = (("\n" if w == "\n" else row(i, w) for i, w in enumerate(words_of(text), 1)) for text in documents)
    return "".join(opening + "".join(lines) + closing for lines in rows)


def as_parquet(column):
    sink = io.BytesIO()
    pq.write_table(pa.table({"text": column}), sink, row_group_size=4)
    return sink.getvalue()


def paragraphs(text, opening="<p>", closing="</p>"):
    return "".join(f"{opening}{escape(line)}{closing}\n" for line in text.split("\n"))


def as_zip(files):
    with zipfile.ZipFile(sink := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return sink.getvalue()


def as_tar(files, compression="gz"):
    with tarfile.open(fileobj=(sink := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in files.items():
            content = content.encode() if isinstance(content, str) else content
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return sink.getvalue()


def as_html(text):
    return (
        '<html><head><title>A title</title><meta name="author" content="An author"><script>var x</script></head>'
        f'<body><nav><a href="/">Home</a></nav><article>{paragraphs(text)}</article><footer>Imprint</footer></body></html>'
    )


def as_docx(text, markup=""):
    links = "".join(
        f'<Relationship Type="http://schemas.openxmlformats.org/{kind}" Target="{target}"/>'
        for kind, target in (("officeDocument", "word/document.xml"), ("core-properties", "core.xml"))
    )
    body = paragraphs(text, "<w:p><w:r><w:t>", "</w:t></w:r><w:del><w:delText>gone</w:delText></w:del></w:p>")
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return as_zip(
        {
            "_rels/.rels": f"<Relationships>{links}</Relationships>",
            "core.xml": "<core><title>A title</title><creator>An author</creator></core>",
            "word/document.xml": f'<w:document xmlns:w="{space}"><w:body>{body}{markup}</w:body></w:document>',
        }
    )


def as_epub(text, markup=""):
    return as_zip(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/book.opf"/></container>',
            "book/book.opf": "<package><metadata><title>A title</title><creator>An author</creator></metadata>"
            '<item id="a" href="chapter%201.xhtml" media-type="application/xhtml+xml"/><itemref idref="a"/></package>',
            "book/chapter 1.xhtml": f"<html><head><title/></head><body>{paragraphs(text)}{markup}</body></html>",
        }
    )


def as_pdf(pages):
    """Each page is a list of lines."""
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with (
        rc_context({"pdf.fonttype": 42}),
        PdfPages(sink := io.BytesIO(), metadata={"Title": "A title"}) as pdf,
    ):
        for lines in pages:
            figure = Figure((9, 12))
            for number, line in enumerate(lines):
                figure.text(0.05, 0.95 - number / 60, line, parse_math=False)
            pdf.savefig(figure)
    return sink.getvalue()


def as_drawn_pdf(operators):
    """One page with the font `F`. Readers rebuild the missing index."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Resources{font}/Contents 4 0 R>>",
        f"<</Length {len(operators)}>>stream\n{operators}\nendstream",
    )
    body = "".join(f"{number} 0 obj\n{own}\nendobj\n" for number, own in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>"


def warc_record(kind, number, content_type, content):
    return (
        (
            f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://example.org/{number}\r\n"
            f"WARC-Date: 2020-01-02T03:04:05Z\r\nContent-Type: {content_type}\r\nContent-Length: {len(content)}\r\n\r\n"
        ).encode()
        + content
        + b"\r\n\r\n"
    )


def as_warc(documents, encoding="utf-8"):
    http = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset={encoding}\r\n\r\n"
    pages = [(http + as_html(text)).encode(encoding) for text in documents]
    pages.append(b"HTTP/1.1 404 Not Found\r\nContent-Type: text/html\r\n\r\n<p>No such page</p>")
    return b"".join(
        warc_record("response", i, "application/http; msgtype=response", p) for i, p in enumerate(pages)
    )


def as_tei(documents):
    header = "<teiHeader><titleStmt><title>A title</title><author>An author</author></titleStmt></teiHeader>"
    texts = (f"<TEI>{header}<text>{paragraphs(text)}<note>A note</note></text></TEI>" for text in documents)
    return f'<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">{header}{"".join(texts)}</teiCorpus>'


def as_mediawiki(documents):
    page = "<page><title>A title</title><ns>{}</ns><id>{}</id><revision><text>{}</text></revision></page>\n"
    wikitexts = (
        "{{Infobox|a={{b}}}}" + text.replace("#", "<nowiki>#</nowiki>") + "<ref>A source</ref>"
        for text in documents
    )
    pages = "".join(page.format(0, i, escape(text)) for i, text in enumerate(wikitexts))
    return f"<mediawiki>{pages}{page.format(1, 0, 'Talk')}</mediawiki>"


def _each(write, extension, pack=as_zip):
    return lambda documents: pack({f"in/{i:05}.{extension}": write(text) for i, text in enumerate(documents)})


# Formats that are lines of text, and so may be saved in many ways.
TEXT_WRITERS = {
    "jsonl": as_jsonl,
    "csv": as_csv,
    "tsv": lambda documents: as_csv(documents, "\t"),
    "conllu": lambda d: as_columns(d, "# newdoc\n", lambda i, word: f"{i}\t{word}" + "\t_" * 8 + "\n", "\n"),
    "vert": lambda documents: as_columns(documents, "<doc>\n", lambda _, word: f"{word}\n", "</doc>\n"),
    "txt": lambda documents: "\n\n".join(documents),
    "wikiextractor.txt": lambda documents: "".join(
        f'<doc id="{i}" url="http://example.org/{i}" title="A title">\n{escape(text)}\n</doc>\n'
        for i, text in enumerate(documents)
    ),
}
OTHER_WRITERS = {
    "parquet": as_parquet,
    "warc": as_warc,
    "warc.wet": lambda d: b"".join(
        warc_record("conversion", i, "text/plain", t.encode()) for i, t in enumerate(d)
    ),
    "tei.xml": as_tei,
    "wiki.xml": as_mediawiki,
    "xml": lambda d: (
        "<all>" + "".join(f'<doc title="A title">{paragraphs(t, "<a>", "</a>")}</doc>' for t in d) + "</all>"
    ),
    "html.tar.gz": _each(as_html, "html", as_tar),
    "docx.zip": _each(as_docx, "docx"),
    "epub.zip": _each(as_epub, "epub"),
}
