"""The manual's examples run, and its list of settings is whole and true."""

import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

from semrel_spark.settings import PRESETS, load_settings, setting_names
from tests.conftest import write_jsonl

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:console|python)")], ids=lambda page: page.name
)
def test_examples(page, cli, real, speeches, spark, tmp_path, monkeypatch):
    """Commands after a `$` must succeed and print the lines shown under them. Python must run."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(real.root, "semrel-demo")
    Path("corpus").mkdir()
    write_jsonl(Path("corpus/speeches.jsonl"), list(speeches.values())[-12:])
    Path("pairs.tsv").write_text("army\tnavy\t9\narmy\twheat\t1\ntax\ttariff\t8\n")
    for example in "".join(blocks(page, "console")).split("$ semrel ")[1:]:
        command, *shown = example.splitlines()
        status, out, errors = cli(*shlex.split(command, comments=True))
        assert status == 0, errors
        printed = [line.split() for line in out.splitlines()]
        assert [line for line in shown if line.strip() not in ("", "…") and line.split() not in printed] == []
    namespace = {"spark": spark}
    for code in blocks(page, "python"):
        exec(code, namespace)


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page, target)


def test_the_settings_file_has_every_setting_at_its_default():
    path = ROOT / "conf" / "settings.toml"
    assert load_settings({"text.lang": "en"}, str(path)) == load_settings({"text.lang": "en"})
    sections = tomllib.loads(text := path.read_text())
    listed = {f"{name}.{key}" for name, section in sections.items() if name != "preset" for key in section}
    assert listed | {"text.lang"} == set(setting_names())
    noted = re.findall(r"^(\w+) = .*paper: (\S+)$", text, re.MULTILINE)
    paper = [(key, value) for section in PRESETS["paper"].values() for key, value in section.items()]
    assert [(key, tomllib.loads(f"v = {value}")["v"]) for key, value in noted] == paper


def test_the_reference_is_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run .venv/bin/python scripts/reference.py"
        assert "\nNone\n" not in text
