"""Packages that tests need, fetched once from conda-forge into the checkout's `.tools` folder."""

import tarfile
import urllib.request
import zipfile
from pathlib import Path

_FOLDER = Path(__file__).parent.parent / ".tools"


def _fetch(platform, package):
    if not (folder := _FOLDER / package).exists():
        archive, _ = urllib.request.urlretrieve(
            f"https://conda.anaconda.org/conda-forge/{platform}/{package}.conda"
        )
        content = zipfile.Path(archive, f"pkg-{package}.tar.zst")
        with content.open("rb") as stream, tarfile.open(fileobj=stream) as files:
            files.extractall(draft := _FOLDER / "conda-draft")
        draft.rename(folder)
    return folder


def english_model():
    folder = _fetch("noarch", "spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0")
    return str(folder / "site-packages" / "en_core_web_sm" / "en_core_web_sm-3.8.0")


def geckodriver():
    return str(_fetch("linux-64", "geckodriver-0.37.1-hbf1d777_0") / "bin" / "geckodriver")
