"""The code, the links and the names in the manual."""

import importlib
import re

import bpy
import pytest

import checkout
from support.source import PACKAGES, SOURCES

README, DOCS = checkout.ROOT / "README.md", checkout.ROOT / "docs"
PAGES = sorted(DOCS.rglob("*.md"))
# test_export.py runs that page's recipes.
WITH_CODE = [page for page in PAGES if "```python" in page.read_text(encoding="utf-8") and page.name != "export.md"]


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.name)
def test_the_manuals_examples_print_what_they_say(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    examples = re.findall(r"```python\n([^`]*)```\s+```text\n([^`]*)```", text)
    assert len(examples) == text.count("```python")
    for code, printed in examples:
        if "import bpy" in code:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        code = code.replace("from carom.", f"from {checkout.MODULE}.")
        exec(code.replace("import carom", f"import {checkout.MODULE} as carom"), names)
        said = iter(capsys.readouterr().out.splitlines())
        assert all(line in said for line in printed.splitlines())


def test_every_link_leads_somewhere_and_every_page_and_picture_is_linked():
    linked = set()
    for page in (README, *PAGES):
        for name, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', prose_of(page)):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), (page.name, name)
            linked.add(target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", prose_of(target).lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], page.name
    assert set((DOCS / "images").iterdir()) <= linked
    assert all(f"({page.relative_to(checkout.ROOT).as_posix()})" in README.read_text() for page in PAGES)


def test_every_operator_for_scripts_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    missing = {name for name in dir(bpy.ops.carom) if not re.search(rf"carom\.{name}\b", manual)}
    assert missing == {"aim", "drag_aim", "drag_pin", "auto_bake", "cure", "explain", "go_to_frame"}


def test_the_settings_page_is_what_the_tooltips_say():
    tool = importlib.import_module("settings_page")
    assert tool.PAGE.read_text(encoding="utf-8") == tool.page(), "Run make settings-page"


def test_the_guide_speaks_in_the_panels_words():
    shown = "".join(path.read_text(encoding="utf-8") for path in SOURCES)
    for page in (DOCS / "guide").glob("*.md"):
        labels = re.findall(r"\*\*([A-Z][^*]*)\*\*", page.read_text(encoding="utf-8"))
        assert [label for label in labels if not re.search(rf'"{re.escape(label)}( \(.*\))?"', shown)] == [], page.name


def test_the_architecture_lists_the_packages_in_the_order_of_their_imports():
    listed = re.findall(r"^\| `(\w+/[\w/]+)` \|", (DOCS / "contributing/architecture.md").read_text(), re.MULTILINE)
    assert listed == [package for package in PACKAGES if "/" in package]
