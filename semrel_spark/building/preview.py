"""`--dry-run`: what a run would read and how it would count it, from a sample. Starts no Spark."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow.compute as pc

from semrel_spark.building.checks import check_input
from semrel_spark.building.pipeline import Named
from semrel_spark.corpus.analysis import analyse_tokens, mended
from semrel_spark.corpus.cutting import Tokens
from semrel_spark.corpus.language import PUNCTUATION, STOP, Language
from semrel_spark.corpus.lexicon import check_analysis
from semrel_spark.corpus.pieces import gathered, report_long_token, tokenise_pieces
from semrel_spark.corpus.readers import formats, skipping
from semrel_spark.corpus.readers.listing import Inputs, list_inputs
from semrel_spark.corpus.readers.source import InputFile, Piece, Source
from semrel_spark.corpus.stream import BREAK
from semrel_spark.corpus.tokens import readable
from semrel_spark.settings import Settings

_FILES, _SAMPLE_BYTES, _SHOWN = 40, 8 << 20, 40
_EXCERPT_BYTES = 2000
_READ_WHOLE = ("html", "pdf", "docx", "epub")
_KINDRED = ({"hr", "bs", "sr"}, {"no", "nb", "nn"}, {"id", "ms"})


class Token(NamedTuple):
    written: str
    counted_as: str
    tag: str


class Excerpt(NamedTuple):
    file: str
    text: str


class Preview(NamedTuple):
    inputs: Inputs
    lemmatizer: str
    stop_words: int
    excerpts: list[Excerpt]  # one for each kind of file
    tokens: list[Token]
    expected_words: int
    passed_over: Counter[str]
    skipped: list[str]
    other_language: str  # that the text looks like, if it does not look like the one that was named


class _Sample(NamedTuple):
    source: Source
    pieces: list[Piece]
    bytes_read: float  # about

    @property
    def text(self) -> str:
        return readable(b"".join(piece.text for piece in self.pieces)[:_EXCERPT_BYTES])


def _sample(file: InputFile, settings: Settings, language: Language, limit: int) -> _Sample:
    source, pieces, size = Source(file, 0, file.size, settings.input, language.lists.coordinators), [], 0
    for piece in gathered(formats.pieces(source)):
        pieces.append(piece)
        if (size := size + len(piece.text)) > limit and file.format not in _READ_WHOLE:
            return _Sample(source, pieces, source.share_read() * file.size)
    return _Sample(source, pieces, file.size)


def _tokenise(samples: list[_Sample], language: Language) -> Tokens:
    owners = [sample.source for sample in samples for _ in sample.pieces]
    tokens, faulty = tokenise_pieces(
        pieces := [p for sample in samples for p in sample.pieces], language.cutter
    )
    for number in faulty:
        report_long_token(owners[number], pieces[number])
    for sample in samples:
        sample.source.check_skipped()
    return mended(tokens, language)


def _other_language(texts: list[str], code: str) -> str:
    import py3langid

    ranked = dict(py3langid.rank(text)) if len(text := " ".join(texts)) >= 100 else {}
    best = next(iter(ranked), code)
    return (
        best if code in ranked and best != code and not any({best, code} <= kin for kin in _KINDRED) else ""
    )


def preview(locations: Sequence[str], settings: Settings) -> Preview:
    language = Named.by(settings).language
    inputs = list_inputs(locations, settings.input.format)
    check_input(inputs.files, settings)
    kinds: dict[str, list[InputFile]] = {}
    for file in inputs.files:
        kinds.setdefault(file.kind, []).append(file)
    shown: list[Token] = []
    every: list[_Sample] = []
    excerpts, expected = [], 0.0
    for alike in kinds.values():
        chosen = alike[:: -(-len(alike) // _FILES)]
        every += (
            samples := [_sample(file, settings, language, _SAMPLE_BYTES // len(chosen)) for file in chosen]
        )
        excerpts += [Excerpt(own.source.file.uri, own.text) for own in samples if own.text][:1]
        ids, forms, *_ = tokens = _tokenise(samples, language)
        analyses = analyse_tokens(tokens, language)
        check_analysis(analyses)
        words = analyses["count"].to_numpy()[analyses["kind"].to_numpy() != PUNCTUATION].sum()
        expected += words * sum(file.size for file in alike) / max(sum(own.bytes_read for own in samples), 1)
        firsts = forms.take(ids[ids > BREAK][: _SHOWN - len(shown)])
        for found in analyses.take(pc.index_in(firsts, analyses["form"])).to_pylist():
            counted = {STOP: "(stop word)", PUNCTUATION: "(punctuation)"}.get(found["kind"], found["term"])
            shown.append(Token(found["form"].partition("\t")[0], counted, found["tag"]))
    sources = [sample.source for sample in every]
    skipped = [(skip.kind, skip.describe(s.file.uri, s.file.counted)) for s in sources for skip in s.skipped]
    if settings.input.bad_records == "auto":
        skipping.check_strays((source.tally for source in sources), skipped)
    return Preview(
        inputs,
        language.lemmatizer,
        len(language.stop_words),
        excerpts,
        shown,
        round(expected),
        sum((source.passed_over for source in sources), Counter[str]()),
        [text for _, text in skipped],
        _other_language([sample.text for sample in every], language.code),
    )
