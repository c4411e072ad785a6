"""The presets against published figures, and the page that shows those."""

import importlib
import re

import pytest

from support.balls.sports import CASES

tool = importlib.import_module("measurements_page")
ALL = [case for cases in CASES.values() for case in cases]


def shown_values():
    """Carom's column of the page, by the cases' names."""
    rows = re.findall(r"^\|[^|]*\|[^|]*\|[^|]*\| ([\d.]+) \|", tool.PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    values = map(float, rows)
    return {case.name: [next(values) for _ in case.figures] for case in ALL}


@pytest.mark.parametrize(
    "case", [pytest.param(case, id=case.name, marks=[pytest.mark.slow] * case.is_chaotic) for case in ALL]
)
def test_a_preset_meets_the_published_figures_as_the_page_says(case):
    values = case.measure()
    assert [(each, value) for each, value in zip(case.figures, values, strict=True) if not each.is_met_by(value)] == []
    near = pytest.approx(values, rel=0.15 if case.is_chaotic else 5e-3)
    assert shown_values()[case.name] == near, "Run make measurements-page"


def test_the_rest_of_the_page_is_what_the_command_writes():
    def without_shares(text):
        """A share may be rounded the other way, once its value has been."""
        return re.sub(r"\| [+-]?\d+ % \|", "|", text)

    written = tool.page(lambda case: shown_values()[case.name])
    assert without_shares(tool.PAGE.read_text(encoding="utf-8")) == without_shares(written)
