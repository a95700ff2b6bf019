"""The words that stand in a relation to some hits: by the corpus's dependencies, its tags, or position."""

import functools
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from semrel_spark.corpus.language import WORD
from semrel_spark.errors import UserError
from semrel_spark.method import grammar
from semrel_spark.method.grammar import CAPITAL, CLASS, COMMON
from semrel_spark.query.cql import around
from semrel_spark.query.hits import Hits
from semrel_spark.query.stored import Stored
from semrel_spark.store.facts import LexiconFacts
from semrel_spark.store.tables import ranges

DEPENDENCIES, TAGS, POSITION = "dependencies", "tag patterns", "position and function words"

_AT_ONCE = 1 << 15  # hits


class Links(NamedTuple):
    """By hit, and then by partner."""

    rows: np.ndarray  # of the hits
    partners: np.ndarray  # the offset of the other word
    forms: np.ndarray  # its form
    relations: np.ndarray  # indices into `names`
    names: list[str]

    def hits(self, found: Hits, which: np.ndarray) -> Hits:
        """Some links as hits, each with the other word as its partner."""
        return found.take(self.rows[which])._replace(partners=self.partners[which])


def source(store: Stored) -> str:
    """Where a result's relations come from."""
    if store.text.is_parsed:
        return DEPENDENCIES
    if store.facts(LexiconFacts).tagged and any(
        store.stored("terms").parts[0].read_group(0)["tag"].to_pylist()
    ):
        return TAGS
    return POSITION


def _by_arcs(store: Stored, found: Hits) -> Iterator[Links]:
    text, (starts, ends, _) = store.text, found
    kinds = store.term_index.column("kind").to_numpy()
    order = np.argsort(tokens := ranges(starts, ends - starts), kind="stable")
    tokens, owners = tokens[order], np.repeat(np.arange(len(starts)), ends - starts)[order]
    for number, segment in enumerate(text.segments):
        distances = (
            text.stream.arcs(number)["distance"].to_numpy() if segment.parsed else np.zeros(1, np.int16)
        )
        if not (reach := int(np.abs(distances).max())):
            continue
        near = tokens[slice(*np.searchsorted(tokens, [segment.start - reach, segment.end + reach]))]
        inside = around(near, -reach, reach) - segment.start
        inside = inside[(inside >= 0) & (inside < segment.size)]
        labels = text.stream.arcs(number)["label"].combine_chunks()
        names, dependents = labels.dictionary.to_pylist(), inside + segment.start
        is_particle = np.array([name == "compound:prt" for name in names])
        heads, own = dependents + distances[inside], labels.indices.to_numpy()[inside]
        for ours, others, suffix in ((heads, dependents, ""), (dependents, heads, "_of")):
            lows, highs = (np.searchsorted(tokens, ours, side) for side in ("left", "right"))
            hits, arcs = owners[ranges(lows, highs - lows)], np.repeat(np.arange(len(ours)), highs - lows)
            forms = text.forms_at(partners := others[arcs])
            kept = (kinds[text.term_of[forms]] == WORD) | is_particle[own[arcs]]
            kept &= (partners < starts[hits]) | (partners >= ends[hits])
            yield Links(
                hits[kept], partners[kept], forms[kept], own[arcs[kept]], [name + suffix for name in names]
            )


class Linker:
    """Finds the links of hits. It remembers the spans that it has met, so keep it for many words."""

    def __init__(self, store: Stored) -> None:
        self.store, self._source = store, source(store)
        self._grammar = grammar.Grammar(store.term_index.language.code, self._source == TAGS)
        self._preposition = functools.cache(lambda term: store.term_index.term(term)["term"])

    def _by_rules(self, found: Hits, first: int) -> Links:
        """For a batch of the hits. One of several tokens stands as one word, of the class of its last."""
        text, node, rules = self.store.text, grammar.REACH, self._grammar.rules
        starts, ends, _ = found.take(slice(first, first + _AT_ONCE))
        forms, long = text.forms_around(ends - 1, -node, 2 * node + 2), np.flatnonzero(ends - starts > 1)
        forms[long, :node] = text.forms_around(starts[long], -node, node)
        traits = text.traits.take(forms)
        numbers = self._grammar.around(traits & CLASS)
        own, other = np.divmod(at := np.flatnonzero(numbers >= 0), numbers.shape[1])
        numbers, cells = numbers.take(at), own * forms.shape[1]
        # Without tags, a common word that runs into a name is left out: `Branch Rickey`, `producer Sam`.
        word = traits.take(cells + node)
        in_name = (word & COMMON > 0) & (traits.take(cells + other) & CAPITAL > 0)
        in_name &= ((word & CAPITAL > 0) | (other == node + 1)) & (self._source == POSITION)
        second = cells + np.minimum(other, node) + 1
        is_preposition = traits.take(second) & CLASS == grammar.LETTERS.index("p")
        keys = (text.term_of.take(forms.take(second) * is_preposition).astype(np.int64) << 8) + 2 * numbers
        encoded = pa.array(keys + (other < node)).filter(~in_name).dictionary_encode()
        keys = encoded.dictionary.to_numpy()
        templates = [rules[key >> 1][1 + (key & 1)] for key in (keys & 255).tolist()]
        prepositions = map(self._preposition, (keys >> 8).tolist())
        own, other = own[~in_name], other[~in_name]
        partners = np.where(other < node, starts[own], ends[own] - 1) + other - node
        return Links(
            own + first,
            partners,
            forms.take(cells[~in_name] + other),
            encoded.indices.to_numpy(),
            [*map(str.format, templates, prepositions, strict=True)],
        )

    def _find(self, found: Hits) -> Iterable[Links]:
        if self._source == DEPENDENCIES:
            return _by_arcs(self.store, found)
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return pool.map(functools.partial(self._by_rules, found), range(0, len(found.starts), _AT_ONCE))

    def of(self, found: Hits) -> Links:
        numbers, columns = {"": -1}, [np.empty((4, 0), np.int64)]
        for *own, relations, names in self._find(found):
            renumbered = np.array([numbers.setdefault(name, len(numbers) - 1) for name in names], np.int64)
            relations = renumbered.take(relations)
            columns.append(np.array([*own, relations]).compress(relations >= 0, axis=1))
        links = np.concatenate(columns, axis=1)
        if self._source == DEPENDENCIES:
            links = links[:, np.lexsort(links[1::-1])]
        rows, partners, forms, relations = links
        return Links(rows, partners, forms, relations, list(numbers)[1:])


def require_relation(known: list[str], relation: str | None) -> None:
    if relation is not None and relation not in known:
        some = ", ".join(map(repr, list(dict.fromkeys(known))[:30]))
        raise UserError(f"The word has no relation {relation!r}. Those with collocates: {some or 'none'}.")
