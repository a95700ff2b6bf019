"""Writing the explorer's folder.

A page opened from disk may load scripts but not fetch files, so each data file is one call. Its argument is
JSON or bytes, deflated and in base64.
"""

import base64
import shutil
import uuid
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any

from isal import isal_zlib
from pydantic_core import to_json

from semrel_spark.errors import UserError
from semrel_spark.query.result import Result
from semrel_spark.report import offline

_TAG = ".semrel-report"
_OURS = ("app", "data", "index.html")


def _save(folder: Path, name: str, value: Any) -> None:
    data = value if isinstance(value, bytes) else to_json(value, inf_nan_mode="null")
    content = base64.b64encode(isal_zlib.compress(data, 2))
    (folder / f"{name}.js").write_bytes(b'semrel.receive("%b", "%b");\n' % (name.encode(), content))


def write_site(result: Result, out: Path | None, senses: int, words: int = 100_000) -> Path:
    """Returns the page to open. An earlier report is replaced once the new one is whole."""
    if out is None and "://" in result.root:
        raise UserError("Name a local folder for the report with --out.")
    out = (out or Path(result.root, "report")).resolve()
    if out.exists() and not (out.is_dir() and ((out / _TAG).exists() or not any(out.iterdir()))):
        raise UserError(f"{out} holds something that is not a report. Name a new folder with --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / _TAG).touch()
    draft = out / f".draft-{uuid.uuid4().hex}"
    try:
        with resources.as_file(resources.files("semrel_spark.report") / "page") as page:
            shutil.copytree(page, draft / "app", copy_function=shutil.copyfile)
        (draft / "app" / "index.html").rename(draft / "index.html")
        (draft / "data").mkdir()
        (draft / "app" / "offline.js").rename(draft / "data" / "source.js")
        offline.write(result, words, senses, partial(_save, draft / "data"))
        for name in _OURS:
            if (out / name).is_dir():
                shutil.rmtree(out / name)
            (draft / name).replace(out / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return out / "index.html"
