"""Reading one file as a build would, without Spark."""

from semrel_spark.corpus.analysis import mended
from semrel_spark.corpus.batches import split
from semrel_spark.corpus.catalogue import language_for
from semrel_spark.corpus.pieces import tokenise_pieces
from semrel_spark.corpus.readers import formats
from semrel_spark.corpus.readers.listing import list_inputs
from semrel_spark.corpus.readers.source import Source
from semrel_spark.settings import InputSettings, TextSettings


def pieces(path, content, task_bytes=1 << 20, coordinators=(), **settings):
    """What the readers yield, and their sources."""
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    settings = InputSettings(**{"document": "paragraph"} | settings)
    (file,) = list_inputs([str(path)], "auto").files
    sources = [
        Source(*extent, settings, coordinators) for extent in split(file, settings.encoding, task_bytes)
    ]
    found = [piece for source in sources for piece in formats.pieces(source)]
    for source in sources:
        source.check_skipped()
    return found, sources


def read(path, content, *, lang="none", breaks=False, **options):
    """Each document as its forms between spaces. With `breaks`, a paragraph break is a bar."""
    language = language_for(TextSettings(lang=lang))
    found, _ = pieces(path, content, coordinators=language.lists.coordinators, **options)
    tokens, _ = tokenise_pieces(found, language.cutter)
    ids, forms, *_ = mended(tokens, language)
    text = " ".join(form or "\0" for form in forms.take(ids).to_pylist())
    lines = (
        filter(None, (line.strip(" ") for line in document.split("\n"))) for document in text.split("\0")
    )
    return [*filter(None, ((" | " if breaks else " ").join(own).replace("\xa0", " ") for own in lines))]


def metadata(path, content, **options):
    return [piece.metadata for piece in pieces(path, content, **options)[0] if piece.metadata]
