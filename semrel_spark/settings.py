"""Settings. The defaults are the `tuned` preset; a preset is nothing but a set of settings."""

import codecs
import datetime
import difflib
import math
import tomllib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from semrel_spark.errors import UserError
from semrel_spark.store import files

MAX_BLOCKS = 1 << 15  # of one shuffle
_LARGEST = 10**15  # sums of such numbers still fit in 64 bits

Count = Annotated[int, Field(ge=1, le=_LARGEST)]
Auto = Literal["auto"]
Threshold = Count | Annotated[float, Field(ge=1, le=_LARGEST)] | Auto  # a fraction: see `method.thresholds`
Share = Annotated[float, Field(ge=0, le=1)]
PhraseLength = Annotated[int, Field(ge=2, le=20)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class InputSettings(Section):
    format: str = "auto"
    encoding: str = "utf-8"
    document: Literal["file", "line", "paragraph"] = "file"
    column: str = "text"
    id_column: str = "id"
    where: dict[str, Any] = {}
    tokenised: bool = False
    delimiter: Annotated[str, Field(max_length=1)] = ""
    quoted: bool = True
    vertical_columns: Auto | list[Literal["word", "lemma", "tag", "-"]] = "auto"
    unwrap: bool = True
    metadata: bool = True
    bad_records: Literal["auto", "stop", "skip"] = "auto"
    annotate: str = ""

    @property
    def unwraps(self) -> bool:
        return self.unwrap and not self.tokenised and self.document != "line"

    @field_validator("column", "id_column", mode="before")
    @classmethod
    def _number_as_name(cls, column: Any) -> Any:
        return str(column) if type(column) is int else column

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError("unknown encoding; try utf-8, utf-16 or windows-1250") from None
        return codecs.lookup(name).name

    @field_validator("where")
    @classmethod
    def _plain_values(cls, where: dict[str, Any]) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if type(value) is datetime.date:  # as text, and as Parquet's dates are compared
                return value.isoformat()
            if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
                return value
            raise ValueError("a value must be text, a number, a day, true or false, or a list of those")

        return {
            name: [*map(plain, value)] if isinstance(value, list) and value else plain(value)
            for name, value in where.items()
        }

    @field_validator("vertical_columns")
    @classmethod
    def _has_word(cls, columns: str | list[str]) -> str | list[str]:
        if columns != "auto" and "word" not in columns:
            raise ValueError('one column must be "word"')
        return columns


class TextSettings(Section):
    lang: str
    lemmatizer: Literal["auto", "simplemma", "snowball", "none"] = "auto"
    stop_list: str = "auto"
    lemma_table: str = ""
    keep_case: bool = True
    keep_numbers: bool = False
    corpus_lemmas: bool = True
    tagged_entries: bool = False
    stop_tags: list[str] = []
    drop_duplicates: bool = True
    drop_repeats: bool = True


class CollocationSettings(Section):
    min_count: Threshold = "auto"
    min_documents: Threshold = "auto"
    max_words: PhraseLength = 5


class TriageSettings(Section):
    groups: Annotated[int, Field(ge=1, le=100)] = 9
    threshold: Share = 0.3
    unclustered: Share = 0.01
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0


class PhraseSettings(Section):
    merge: bool = True
    max_words: PhraseLength = 5
    min_count: Count | Auto = "auto"
    min_mi: float = 0.5
    min_npmi: Annotated[float, Field(ge=-1, le=1)] = 0.65
    terms: bool = True
    common_npmi: Annotated[float, Field(ge=-1, le=1)] = 0.28
    protected: str = ""


class VocabularySettings(Section):
    min_count: Threshold = "auto"
    min_documents: Threshold = "auto"
    max_size: Annotated[int, Field(ge=2, le=16_000_000)] = 2_000_000


class WindowSettings(Section):
    size: Annotated[int, Field(ge=1, le=1000)] = 10
    min_count: Threshold = "auto"
    weighting: Literal["flat", "harmonic"] = "harmonic"
    slots: Annotated[int, Field(ge=0, le=4)] = 1
    coordination: bool = True
    relations: bool = False

    @property
    def is_only_context(self) -> bool:
        return not (self.slots or self.coordination or self.relations)


class ContextSettings(Section):
    size: Annotated[int, Field(ge=1, le=10_000)] = 300
    score: Literal["mi", "smoothed"] = "smoothed"
    topical: Share = 0.45


class NeighbourSettings(Section):
    distance: Literal["rank", "cosine"] = "cosine"
    size: Count = 50
    rank_differences: Annotated[int, Field(ge=1, le=100)] = 10
    exact_up_to: Annotated[int, Field(ge=0)] = 150_000


class TreeSettings(Section):
    linkage: Literal["single", "average"] = "average"
    field_size: Annotated[int, Field(ge=0)] = 120
    max_edges: Annotated[int, Field(ge=1, le=1_000_000_000)] = 20_000_000


class RelationSettings(Section):
    find: bool = True
    weigh: bool = True
    model: str = ""


class ExampleSettings(Section):
    count: Annotated[int, Field(ge=0, le=20)] = 3


class RunSettings(Section):
    """How the work is done. None of these changes a table."""

    collocations_only: bool = False
    partitions: Annotated[int, Field(ge=1, le=MAX_BLOCKS)] | Auto = "auto"
    task_tokens: Annotated[int, Field(ge=1, le=100_000_000)] = 20_000_000
    task_bytes: Annotated[int, Field(ge=1, le=256 << 20)] = 16 << 20
    keep_runs: Count = 2
    keep_tokens: bool = True
    drop_tables: bool = False
    max_change: Share = 1.0


class Settings(Section):
    preset: str
    input: InputSettings = InputSettings()
    text: TextSettings
    collocations: CollocationSettings = CollocationSettings()
    triage: TriageSettings = TriageSettings()
    phrases: PhraseSettings = PhraseSettings()
    vocabulary: VocabularySettings = VocabularySettings()
    window: WindowSettings = WindowSettings()
    contexts: ContextSettings = ContextSettings()
    neighbours: NeighbourSettings = NeighbourSettings()
    tree: TreeSettings = TreeSettings()
    relations: RelationSettings = RelationSettings()
    examples: ExampleSettings = ExampleSettings()
    run: RunSettings = RunSettings()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        needed = self.neighbours.rank_differences
        if self.neighbours.distance == "rank" and needed > self.contexts.size:
            raise ValueError(
                f"neighbours.rank_differences is {needed} but contexts.size is {self.contexts.size}, so no "
                "two words can share enough contexts. Raise the second or lower the first"
            )
        if self.neighbours.distance == "rank" and not self.window.is_only_context:
            raise ValueError(
                "The rank distance compares one list for each word. Use --preset paper, or set "
                "window.slots=0, window.coordination=false and window.relations=false"
            )
        if self.input.annotate and self.input.tokenised:
            raise ValueError("A model cuts the text into tokens itself. Leave out input.tokenised")
        return self

    def changed(self) -> set[str]:
        """The dotted keys whose values are not the preset's."""
        usual = Settings.model_validate(
            _with_preset({"preset": self.preset, "text": {"lang": self.text.lang}})
        )
        own, preset = self.model_dump(), usual.model_dump()
        keys = (name.split(".") for name in setting_names())
        return {f"{section}.{key}" for section, key in keys if own[section][key] != preset[section][key]}

    def skipped(self) -> list[str]:
        """The changed settings of the stages that `run.collocations_only` turns off."""
        stages = ("vocabulary.", "window.", "contexts.", "neighbours.", "tree.", "relations.")
        return sorted(key for key in self.changed() if self.run.collocations_only and key.startswith(stages))

    def idle(self) -> dict[str, str]:
        """The settings to which others leave nothing to do, each with the reason."""
        by_rank, one_list = self.neighbours.distance == "rank", self.window.is_only_context
        found: dict[str, str] = {}
        for is_idle, reason, keys in (
            (not self.phrases.merge, "phrases.merge is false", [f"phrases.{key}" for key in _PHRASE_RULE]),
            (
                self.contexts.score == "mi",
                "contexts.score is mi",
                ["window.weighting"] * (self.window.weighting != "flat"),
            ),
            (
                not self.text.drop_duplicates,
                "text.drop_duplicates is false",
                ["text.drop_repeats"] * self.text.drop_repeats,
            ),
            (not self.phrases.terms, "phrases.terms is false", ["phrases.common_npmi"]),
            (one_list, "the window is the only kind of context", ["contexts.topical"]),
            (by_rank, "the search by rank is always exact", ["neighbours.exact_up_to"]),
            (
                by_rank,
                "kinds of relation need neighbours.distance=cosine",
                ["relations.find", "relations.weigh", "relations.model"],
            ),
            (not self.relations.find, "relations.find is false", ["relations.weigh", "relations.model"]),
            (not by_rank, "neighbours.distance is cosine", ["neighbours.rank_differences"]),
            (
                self.tree.linkage == "single",
                "tree.linkage is single",
                ["tree.field_size"] * bool(self.tree.field_size),
            ),
        ):
            found |= dict.fromkeys(keys if is_idle else (), reason)
        return found


_PHRASE_RULE = ("min_count", "max_words", "min_mi", "min_npmi", "terms", "common_npmi")
PRESETS: dict[str, dict[str, Any]] = {
    "tuned": {},
    "paper": {
        "text": {"keep_case": False, "drop_duplicates": False, "drop_repeats": False},
        "collocations": {"min_documents": 1},
        "phrases": {"min_npmi": 0.5, "terms": False},
        "vocabulary": {"min_count": 20, "min_documents": 1},
        "window": {"size": 20, "min_count": 5, "weighting": "flat", "slots": 0, "coordination": False},
        "contexts": {"size": 500, "score": "mi"},
        "neighbours": {"distance": "rank"},
        "tree": {"linkage": "single"},
    },
}


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` pairs. A value is TOML; a bare word, such as a path, is a string."""
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, such as window.size=10, not {assignment!r}.")
        try:
            values[key.strip()] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            values[key.strip()] = value
    return values


def _overlay(base: dict[str, Any], changes: Mapping[str, Any]) -> None:
    for key, value in changes.items():
        if "." in key:
            key, rest = key.split(".", 1)
            value = {rest: value}
        if key == "where" and isinstance(value, Mapping):  # a field's name may hold a dot
            base[key] = {**base[key], **value} if isinstance(base.get(key), dict) else dict(value)
        elif isinstance(value, Mapping):
            if not isinstance(base.get(key), dict):
                base[key] = {}
            _overlay(base[key], value)
        else:
            base[key] = value


def _with_preset(given: Mapping[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    _overlay(values, PRESETS[given["preset"]])
    _overlay(values, given)
    return values


def setting_names() -> list[str]:
    sections = {name: field.annotation for name, field in Settings.model_fields.items()}
    return [f"{name}.{key}" for name, kind in sections.items() for key in getattr(kind, "model_fields", ())]


def _explain(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"][:2]))
    if problem["type"] == "extra_forbidden":
        if isinstance(problem["input"], dict) and problem["input"]:
            key += f".{next(iter(problem['input']))}"
        near = difflib.get_close_matches(key, setting_names(), 3, 0.5)
        return f"Unknown setting {key}." + (f" Did you mean {' or '.join(near)}?" if near else "")
    if problem["type"] == "missing":
        return "The language is not set. Pass --lang with a code such as en, or --lang none."
    message = problem["msg"].removeprefix("Value error, ")
    return f"The setting {key} cannot be {problem['input']!r}: {message}." if key else f"{message}."


def load_settings(changes: Mapping[str, Any], config: str | None = None) -> Settings:
    """A preset, then the TOML file `config`, then `changes`, whose keys may be dotted."""
    given: dict[str, Any] = {"preset": "tuned", "text": {}}
    if config:
        try:
            _overlay(given, tomllib.loads(files.read_user_text(config, "--config")))
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{config} is not valid TOML: {error}") from None
    _overlay(given, changes)
    if given["preset"] not in list(PRESETS):
        raise UserError(f"Unknown preset {given['preset']!r}. Choose from {', '.join(PRESETS)}.")
    try:
        settings = Settings.model_validate(_with_preset(given))
    except ValidationError as error:
        raise UserError(_explain(error.errors()[0])) from None
    idle = settings.idle()
    for key in sorted(settings.changed() & idle.keys()):
        raise UserError(f"The setting {key} has no effect, because {idle[key]}. Leave it out.")
    return settings
