"""The corpus, its settings and what was left out; the triage; and the candidates for a synonym file.

An explorer is passed on to others, so no path above the corpus's own folder is named.
"""

import posixpath
from typing import Any

import numpy as np
import pyarrow.compute as pc

from semrel_spark.export import synonyms
from semrel_spark.export.rules import Review, Rule
from semrel_spark.query import collocations, summary
from semrel_spark.query.result import Result

_POINTS, _COMMONEST, _EXAMPLES, _CANDIDATES = 3600, 100, 5, 20_000


def _settings(result: Result) -> list[tuple[str, Any]]:
    def shown(value: Any) -> Any:
        return posixpath.basename(value.rstrip("/")) or value if isinstance(value, str) else value

    sections = (item for item in result.settings.items() if isinstance(item[1], dict))
    return [(f"{name}.{key}", shown(value)) for name, section in sections for key, value in section.items()]


def _corpus(result: Result) -> str:
    """The name of the one input file, or of the folder that holds them. A DataFrame has neither."""
    uris = [own["uri"] for own in result.manifest["inputs"]["listed"]]
    return posixpath.basename(posixpath.commonpath(uris or [""])) or "Corpus"


def _examples_left_out(result: Result) -> list[tuple[str, str, str]]:
    """What, where, and its text or the reason."""
    passed_over = list(result.manifest["inputs"]["passed_over_listed"].items())[:_EXAMPLES]
    rows = [("passed over", posixpath.basename(uri), reason) for uri, reason in passed_over]
    if "documents" in result.tables:
        rows += [("skipped", f"{own.file}:{own.line}", own.reason) for own in result.skipped(_EXAMPLES)]
        rows += [(own.kind, own.document, own.text) for own in result.removed(_EXAMPLES)]
    return rows


def _distances(result: Result) -> dict[str, Any] | None:
    if not result.has_thesaurus or not len(distances := result.graph[2]):
        return None
    whole = np.arange(distances.min(), distances.max() + 2, max(np.ptp(distances) // 60, 1))
    counts, edges = np.histogram(distances, 60 if result.by_cosine or len(whole) < 2 else whole)
    return {"counts": counts.tolist(), "edges": edges.tolist()}


def overview(result: Result) -> dict[str, Any]:
    inputs = result.manifest["inputs"]
    return {
        "corpus": _corpus(result),
        "formats": inputs["formats"],
        "bytes": inputs["bytes"],
        "preset": result.settings["preset"],
        "finished": result.manifest["finished"],
        "statistics": summary.counted(result),
        "leftOut": summary.left_out(result),
        "examplesLeftOut": _examples_left_out(result),
        "settings": _settings(result),
        "stages": summary.stage_times(result),
        "frequencies": result.frequencies(n=_COMMONEST),
        "distances": _distances(result),
    }


def triage(result: Result) -> dict[str, Any]:
    points, rows = collocations.scatter(result, _POINTS)
    columns = (
        pc.binary_join(rows["words"], " ").to_pylist(),
        rows["count"].to_pylist(),
        rows["group"].to_pylist(),
    )
    return {
        "groups": result.triage(),
        "points": [[*rest, *point] for point, *rest in zip(points.round(7).tolist(), *columns, strict=True)],
    }


def candidates(result: Result) -> dict[str, Any]:
    """The first rows of `export review`, each with its two terms as a rule spells them."""
    table = synonyms.for_review(
        result, synonyms.Choice(None, None, 0, False), Review.read(result, None, None)
    )
    rows = table[:_CANDIDATES].to_pylist()
    return {
        "total": len(table),
        "rows": [row | {"terms": [str(Rule([row[side]], [])) for side in "ab"]} for row in rows],
    }
