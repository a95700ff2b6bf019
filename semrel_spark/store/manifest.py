"""The small file, written last, that says which stage outputs make up a result."""

from typing import Any, NotRequired, TypedDict

from semrel_spark.errors import UserError
from semrel_spark.store import files
from semrel_spark.store.checksums import Checksums, read_record

FORMAT_VERSION = 2
MANIFEST = "semrel.json"
FOLDER_TAG = ".semrel"  # written first: the folder is ours, though it may hold no result yet
STAGE_RECORD = "stage.json"  # written last in a stage's folder


class StageRecord(TypedDict):
    path: str  # inside the result folder
    seconds: float
    facts: dict[str, Any]  # the fields of a `facts.Facts`
    parts: dict[str, int]  # by table
    checksums: NotRequired[Checksums]  # of every file; format 1 has none
    reused: NotRequired[bool]  # only in a manifest


class InputSummary(TypedDict):
    files: int
    bytes: int
    formats: dict[str, int]
    listed: list[dict[str, Any]]
    passed_over: int
    passed_over_listed: dict[str, str]


class Manifest(TypedDict):
    format_version: int
    run: str
    replaces: NotRequired[str | None]
    held: NotRequired[list[tuple[str, str, float]]]  # see `query.standing.held_over`
    published: NotRequired[bool]  # false for a run that is only kept to be looked at
    fingerprint: str
    finished: str
    seconds: float
    versions: dict[str, str]
    settings: dict[str, Any]
    inputs: InputSummary
    spark_seconds: float
    stages: dict[str, StageRecord]


def root_of(stage_folder: str) -> str:
    return stage_folder.rsplit("/", 2)[0]


def read_manifest(root: str, run: str | None = None) -> Manifest:
    """The record of the published run, or of an earlier one that is still kept."""
    try:
        manifest: Manifest = read_record(f"{root}/runs/{run}.json" if run else f"{root}/{MANIFEST}")
    except FileNotFoundError, NotADirectoryError:
        if run:
            raise UserError(f"{root} keeps no run named {run}.") from None
        if files.exists(f"{root}/{FOLDER_TAG}"):
            raise UserError(f"{root} holds no finished result: no run into it has succeeded yet.") from None
        state = f"has no {MANIFEST}" if files.exists(root) else "does not exist"
        raise UserError(f"{root} is not a result: it {state}. `semrel run --out DIR` makes one.") from None
    if (version := manifest["format_version"]) > FORMAT_VERSION:
        raise UserError(
            f"{root} has format version {version}, newer than this release reads. Upgrade semrel."
        )
    return manifest
