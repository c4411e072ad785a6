"""Bakes the cases of tests/support/balls/sports.py, and writes their page of the manual: `make measurements-page`."""

import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/reference/measurements.md"
INTRODUCTION = """<!-- `make measurements-page` writes this page. Change tools/measurements_page.py, and not this. -->

# Carom beside real balls

Each case is a [preset](roll.md#presets) at its real size, baked and then measured as Blender plays it. `make
measurements-page` runs them all again.
S is the spin ratio: the speed of the ball's skin over that of its flight. Heights are to the ball's underside.

The presets were fitted to these same figures. So the page shows how near one set of values comes to all of them, and
is no independent test.
"""
SOURCES = """## Where one set of values cannot meet all

- **Golf.** The wind tunnel's coefficients alone give a drive that is 6 % short of the tour's. The preset lies between
  the two.
- **Tennis, square on.** A ball as dead as Cross's would fail the ITF's drop test. The preset passes that test, and so
  is a little livelier than his.
- **Tennis, at an angle.** The shallow bounce calls for a Spin Return of 0.2, and the steep one for none. The preset
  has 0.1.
- **A football without spin** has the low drag of a hard kick at any speed. A real one has more than twice that drag
  when it is slow.

## Sources

The papers and most of the rule books were not opened. **Their figures are as other people have transcribed them**,
apart from those below.

- **The ITF's rules.** On the ITF's own page.
- **FIFA's turf test.** As [a maker of turf](http://www.nurteks.com.tr/fqc-test.php?lang=en) describes it.
- **The filmed match.** Nearly square hits, cut from the ball tracks in
  [tailuge/billiards](https://github.com/tailuge/billiards). That cloth has a rolling resistance of 0.0045, and so has
  the one in this case.
- **pooltool.** [A simulator](https://github.com/ekiefl/pooltool), which was run for these figures. They are a
  model's, and no measurement.
- **The free kick.** A flight integrated from the coefficients, and no measured kick.
- **The green.** The roll is what its rating means. The speed is the one that is usually quoted for a Stimpmeter.
- **Beverloo's law.** With its usual constants, 0.58 and 1.5, and a packing of 0.6. Carom's figure is one run of the
  engine alone.
"""


def rows_of(case, values):
    for number, (figure, value) in enumerate(zip(case.figures, values, strict=True)):
        if isinstance(figure.published, tuple):
            low, high = figure.published
            published, verdict = f"{low:g} to {high:g}", "within" if low <= value <= high else "outside"
        else:
            published, verdict = f"{figure.published:.4g}", f"{round(100 * (value / figure.published - 1)):+d} %"
        name, source = ("", "") if number else (case.name, case.source)
        yield f"| {name} | {figure.what} | {published} | {value:.4g} | {verdict.replace('+0', '0')} | {source} |"


def page(values_of):
    """`values_of` gives the measured values of a case."""
    from support.balls.sports import CASES

    lines = [INTRODUCTION]
    for heading, cases in CASES.items():
        lines += [
            f"## {heading}\n",
            "| Case | Figure | Published | Carom | Off by | Source |",
            "|---|---|---|---|---|---|",
        ]
        lines += [*(row for case in cases for row in rows_of(case, values_of(case))), ""]
    return "\n".join([*lines, SOURCES])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as profile:
        os.environ["BLENDER_USER_RESOURCES"] = profile
        sys.path.insert(0, str(ROOT / "tests"))
        import checkout

        checkout.enable()
        from support.balls.sports import in_a_new_scene

        PAGE.write_text(page(lambda case: in_a_new_scene(case.measure)), encoding="utf-8")
        checkout.disable()
