"""Time each reader on the files given, beside its library alone extracting the text in the plainest way."""

import argparse
import io
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import mwparserfromhell
import pypdfium2
from fastwarc.warc import ArchiveIterator, WarcRecordType
from lxml import etree
from resiliparse.extract.html2text import extract_plain_text

from semrel_spark.corpus.readers import formats
from semrel_spark.corpus.readers.listing import list_inputs
from semrel_spark.corpus.readers.source import InputFile, Source
from semrel_spark.settings import InputSettings


def _html(content: bytes) -> object:
    return extract_plain_text(content.decode(errors="replace"), main_content=True)


def _warc(content: bytes) -> object:
    records = ArchiveIterator(io.BytesIO(content), WarcRecordType.response | WarcRecordType.conversion)
    return [_html(own.reader.read()) if own.is_http else own.reader.read().decode() for own in records]


def _xml(content: bytes) -> object:
    root = etree.fromstring(content)
    if root.tag.endswith("mediawiki"):
        return [mwparserfromhell.parse(text.text).strip_code() for text in root.iter("{*}text")]
    return "".join(root.itertext())


def _zipped(suffixes: tuple[str, ...], extract: Callable[[bytes], object]) -> Callable[[bytes], object]:
    def read(content: bytes) -> object:
        package = zipfile.ZipFile(io.BytesIO(content))
        return [extract(package.read(name)) for name in package.namelist() if name.endswith(suffixes)]

    return read


LIBRARIES: dict[str, Callable[[bytes], object]] = {
    "html": _html,
    "warc": _warc,
    "xml": _xml,
    "pdf": lambda content: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)],
    "docx": _zipped(("/document.xml",), _xml),
    "epub": _zipped(("html", "htm"), _html),
    "zip": _zipped(("html",), _html),
}


def _ours(file: InputFile) -> object:
    return list(formats.pieces(Source(file, 0, file.size, InputSettings())))


def _alone(file: InputFile) -> object:
    return LIBRARIES[file.format](Path(file.uri).read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "inputs", nargs="+", help="files, or folders of one format; only WARC may be compressed"
    )
    for location in parser.parse_args().inputs:
        listed, best = list_inputs([location], "auto").files, dict.fromkeys((_ours, _alone), float("inf"))
        for read in [*best] * 3:
            start = time.perf_counter()
            for file in listed:
                read(file)
            best[read] = min(best[read], time.perf_counter() - start)
        size, ratio = sum(file.size for file in listed) / 1e6, best[_ours] / best[_alone]
        print(
            f"{Path(location).name:<24}{size:6.1f} MB {best[_ours]:6.2f} s  {ratio:.2f} times the library",
            flush=True,
        )


if __name__ == "__main__":
    main()
