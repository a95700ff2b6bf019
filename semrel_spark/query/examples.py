"""The best whole sentences among some hits: see `method.sentences`."""

import numpy as np

from semrel_spark.method import sentences
from semrel_spark.query import concordance
from semrel_spark.query.concordance import Line, Lines
from semrel_spark.query.hits import Hits
from semrel_spark.query.stored import Stored
from semrel_spark.store.facts import LexiconFacts

_JUDGED = 3000  # hits
_SHORTLIST = 20  # for each example
_TYPICAL = 0.5  # off the penalty, for typical company
_SEEN_BEFORE = 0.6  # onto it, for a repeated one or document


def best(store: Stored, found: Hits, n: int) -> Lines:
    concordance.require_quotations(store)
    text, total = store.text, len(found.starts)
    if not total or n < 1:
        return Lines((), total)
    starts, ends, partners = found = concordance.sample(found, max(_JUDGED, n))
    offsets = starts[:, None] + np.arange(-sentences.REACH, sentences.REACH + (ends - starts).max())
    forms, rows = text.describe(text.forms_at(offsets))
    forms = forms.append_column("uses", [text.form_counts[forms["form_id"].to_numpy()]])
    forms = forms.append_column("variety", [text.varieties[forms["term_id"].to_numpy()]])
    tokens = sentences.Tokens(forms, rows, text.glued_at(offsets), ends - starts)
    bounds = sentences.find(tokens, language := store.term_index.language)
    lows, highs = offsets[:, 0] + bounds.lows, offsets[:, 0] + bounds.highs
    company, typical = sentences.company(tokens, bounds, total)
    penalties = sentences.penalties(tokens, bounds, language, store.facts(LexiconFacts).words)
    is_apart = (partners < lows) | (partners >= highs)  # then the quotation goes on to the partner
    lows, highs = np.minimum(lows, partners), np.maximum(highs, partners + 1)
    penalties = (penalties + 5 * is_apart - _TYPICAL * typical).round(6)
    rows = np.argsort(penalties, kind="stable")[: _SHORTLIST * n]
    lines = concordance.as_lines([concordance.quote(store, found.take(rows), lows[rows], highs[rows])], total)
    penalties, company, documents = penalties[rows], company[rows], text.documents_at(starts[rows])
    texts = np.unique(["".join(line[:3]) for line in lines], return_inverse=True)[1]
    picked: list[Line] = []
    while len(picked) < n and np.isfinite(penalties[row := penalties.argmin()]):
        picked.append(lines[row])
        penalties += _SEEN_BEFORE * (
            (company == company[row]) * (company > 0) + 1.0 * (documents == documents[row])
        )
        penalties[texts == texts[row]] = np.inf
    return Lines(picked, total)


def stored(store: Stored, word: int) -> Lines:
    """The quotations that the build drew for an entry. They need no token store."""
    rows = store.stored("examples").rows_of([word]) if "examples" in store.tables else None
    return concordance.as_lines([rows.select(Line._fields)] if rows else [], int(store.counts[word]))
