"""The index files of a Princeton WordNet database, such as Debian's /usr/share/wordnet."""

from collections import defaultdict
from pathlib import Path


def synsets(dictionary: Path) -> dict[str, set[str]]:
    """Each word's senses."""
    found: dict[str, set[str]] = defaultdict(set)
    for part in ("noun", "verb", "adj", "adv"):
        for line in (dictionary / f"index.{part}").read_text().splitlines():
            if not line.startswith(" "):
                lemma, _, count, *rest = line.split()
                found[lemma.replace("_", " ")].update(part + offset for offset in rest[-int(count) :])
    return dict(found)
