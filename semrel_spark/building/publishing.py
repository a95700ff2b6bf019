"""Publishing a run, and deleting what no kept run uses.

The manifest, written last, publishes a set of stage outputs. Nothing is deleted while another run is alive.
"""

import re

from pyarrow import fs

from semrel_spark.building.leases import others_running
from semrel_spark.building.workspace import TOKEN_AIDS, record_of
from semrel_spark.errors import Damaged, TemporaryError, UserError, explain
from semrel_spark.settings import RunSettings
from semrel_spark.store import files
from semrel_spark.store.checksums import record_if_intact, write_record
from semrel_spark.store.manifest import FOLDER_TAG, MANIFEST, STAGE_RECORD, Manifest, read_manifest

_RUN = re.compile(r"\d{8}T[\d.]{13}-[0-9a-f]{6}\.json")
_OURS = re.compile(r"stages/\w+-[0-9a-f]{16}-[0-9a-f]{6}|tokens/\w+-[0-9a-f]{12}")


def check_destination(root: str) -> None:
    """Only a folder that is new, empty or ours may be written to."""
    kind = files.info(root).type
    if kind not in (fs.FileType.NotFound, fs.FileType.Directory):
        raise UserError(f"--out {root} is a file. Name a folder.")
    held = [
        name for name in files.listing(root) if not name.startswith((".partial-", ".DS_Store", "lost+found"))
    ]
    if held and FOLDER_TAG not in held and not {MANIFEST, "stages"} <= set(held):
        raise UserError(
            f"--out {root} holds files that are not a result, such as {held[0]}. Name a new folder."
        )


def claim(root: str) -> None:
    try:
        files.write_bytes(f"{root}/{FOLDER_TAG}", b"This folder is managed by semrel.\n")
    except OSError as error:
        raise explain(error, f"Cannot write to the result folder {root}") from None


def _runs(root: str) -> dict[str, Manifest | None]:
    """The recorded runs by URI, newest first. A damaged record is None."""
    uris = (f"{root}/runs/{name}" for name in reversed(files.listing(f"{root}/runs")) if _RUN.fullmatch(name))
    return {uri: record_if_intact(uri) for uri in uris}


def last_published(root: str) -> Manifest | None:
    """The manifest. If that is damaged or lost, the copy that its run keeps."""
    try:
        if files.exists(f"{root}/{MANIFEST}"):
            return read_manifest(root)
    except Damaged:
        pass
    return next((run for run in _runs(root).values() if run and run.get("published", True)), None)


def record(root: str, manifest: Manifest) -> None:
    """Keep a finished run, so that it can be opened by name, without making it the current one."""
    for stage in manifest["stages"].values():
        if not files.exists(f"{root}/{stage['path']}/{STAGE_RECORD}"):
            raise TemporaryError(f"{root}/{stage['path']} was deleted during the run. Run again.")
    write_record(f"{root}/runs/{manifest['run']}.json", manifest)


def publish(root: str, manifest: Manifest) -> None:
    record(root, manifest := manifest | {"published": True})
    write_record(f"{root}/{MANIFEST}", manifest)


def restore(root: str, manifest: Manifest) -> None:
    """Write the published run's two records anew, if either is damaged, lost or out of date.

    A run that was published meanwhile stays.
    """
    for uri in (f"{root}/runs/{manifest['run']}.json", f"{root}/{MANIFEST}"):
        found = record_if_intact(uri)
        if not found or (found["run"] == manifest["run"] and found != manifest):
            write_record(uri, manifest)


def prune(root: str, run: str, settings: RunSettings) -> None:
    """Delete all but the newest runs, and every folder of ours that those do not use. `run` is our own."""
    if others_running(root, run):
        return
    present = [f"{area}/{name}" for area in ("stages", "tokens") for name in files.listing(f"{root}/{area}")]
    current, runs = read_manifest(root), _runs(root)
    earlier = [found for found in runs.values() if found and found["run"] != current["run"]]
    # The result before this one matters more than later runs that were refused.
    earlier.sort(key=lambda found: found["run"] != current.get("replaces"))
    # Our own run is among the earlier ones if it was refused, and its message asks to look at it.
    newest = [current, *(found for found in earlier if found["run"] == run)]
    kept = [*newest, *earlier[: settings.keep_runs - 1]]
    used = {stage["path"] for found in kept for stage in found["stages"].values()}
    if settings.keep_tokens:
        used.update(path for found in newest for path in found["stages"]["corpus"]["facts"]["needs"])
    unused = [path for path in present if path not in used and _OURS.fullmatch(path)]
    # Records go first. A run that starts meanwhile either has not seen them, or is seen below.
    for path in unused:
        files.delete(f"{root}/{record_of(path)}")
    if not others_running(root, run):
        names = {f"{root}/runs/{found['run']}.json" for found in kept}
        if not settings.keep_tokens:
            unused += [f"{path}/{aid}" for path in used for aid in TOKEN_AIDS]
        for uri in [*(runs.keys() - names), *(f"{root}/{path}" for path in unused)]:
            files.delete(uri)
