"""The soak runs, and its judge sees what it is there to see."""

import json

import bpy
import numpy as np
import pytest
from soak.chance import Chance
from soak.excuses import excuse_for
from soak.figures import table
from soak.plan import SOLID_SHARE
from soak.pool import run_shots
from soak.run import main
from soak.shot import Shot

from support.brute_force.inspection import Ball, Breach, Inspection
from support.build import ball, gliding, key, sheet, wall_at

needs_python = pytest.mark.skipif(bool(bpy.app.binary_path), reason="The workers need the bpy wheel")


def keyed(places, radius=0.25, length=0):
    obj = ball(radius=radius)
    key(obj, "location", places)
    return Ball(obj, radius, np.zeros(3), np.array(obj.location), axis=np.array((0, 0, length), float))


def breaches(balls, still=(), moving=()):
    return list(Inspection(balls, list(still), list(moving), 1, 49, Chance(0, 0).between).breaches.values())


@pytest.mark.parametrize("number", range(8))
def test_a_random_shot_keeps_the_promise(number):
    result = Shot(0, number).run()
    assert result["failures"] == []
    assert result["samples"] > 4


@pytest.mark.parametrize(("depth", "found"), [(0.009, []), (0.011, ["deep"])])
def test_the_judge_draws_the_line_at_one_percent(depth, found):
    body = keyed({1: (0, 0, 0), 20.37: (1.75 + 0.25 * depth, 0, 0), 49: (0, 0, 0)})
    assert [breach.kind for breach in breaches([body], [wall_at(2)])] == found


def test_the_judge_finds_a_wall_that_is_passed_between_two_float32_times():
    body = keyed({1: (-3e4, 0, 0), 49: (1e4, 0, 0)}, radius=0.0005)
    (breach,) = breaches([body], [wall_at(2.0147)])
    assert (breach.kind, breach.frame) == ("through", pytest.approx(37.0024, abs=1e-4))


def test_the_judge_finds_an_edge_that_is_clipped_between_samples():
    body = keyed({1: (-900, 0, 1.24), 49: (777, 0, 1.24)})
    assert [breach.kind for breach in breaches([body], [sheet((2, 0, 0), (0, 1, 0), (0, 0, 1))])] == ["deep"]


def test_the_judge_finds_a_wall_that_sweeps_through_a_body():
    body, wall = keyed({1: (0, 0, 0), 49: (0, 0, 0)}, radius=0.001), gliding(wall_at(-333), (500, 0, 0))
    assert [breach.frame for breach in breaches([body], moving=[wall])] == [pytest.approx(16.984, abs=1e-3)]


def test_the_judge_finds_bodies_that_pass_through_each_other():
    bodies = [keyed({1: (-900, 0, 0), 49: (777, 0, 0)}), keyed({1: (0, 0.4, 0), 49: (0, 0.4, 0)})]
    assert [breach[1:4] for breach in breaches(bodies)] == [("Ball", "Ball.001", "deep")]


@pytest.mark.parametrize(("aside", "found"), [(0.248, []), (0.247, ["deep"]), (0, ["deep"])])
def test_the_judge_finds_a_speck_that_a_capsule_brushes_with_its_waist(aside, found):
    body = keyed({1: (-900, 0, 0), 49: (777, 0, 0)}, length=1.25)
    speck = sheet((2, aside + 0.01, 0.4), (0, 0.01, 0), (0, 0, 0.01))
    assert [breach.kind for breach in breaches([body], [speck])] == found


@pytest.mark.parametrize(("height", "count"), [(0.6, 1), (1.7, 1), (1.76, 0)])
def test_the_judge_finds_a_ball_that_passes_through_a_capsule(height, count):
    bullet = keyed({1: (-900, 0, height), 49: (777, 0, height)})
    assert len(breaches([bullet, keyed({1: (0, 0, 0), 49: (0, 0, 0)}, length=1.25)])) == count


def test_only_a_warning_about_that_breach_excuses_it():
    warning = '"Ball" cannot be kept out of "Door" at frame 12.50. Give it more room'
    cases = {(13, "Ball", "Door"): True, (11, "Ball", "Door"): False, (13, "Ball", "Wall"): False}
    for case, is_excused in (cases | {(13, "Other", "Door"): False}).items():
        assert bool(excuse_for(Breach(*case, "deep"), [warning], ["Ball", "Other"], ["Wall"])) == is_excused


@pytest.mark.slow
@needs_python
def test_a_worker_gives_the_result_that_a_replay_gives():
    (result,) = run_shots([3], 1, [0, 100, SOLID_SHARE])
    again = Shot(0, 3).run()
    assert [result[name] for name in ("impacts", "samples")] == [again["impacts"], again["samples"]]
    assert "FAILURES: none" in table([result], 1.0)


@pytest.mark.slow
@needs_python
def test_a_shot_that_outlasts_the_watchdog_is_a_hang():
    (result,) = run_shots([3], 1, [0, 1e-4, SOLID_SHARE])
    assert (result["number"], result["failures"][0][0]) == (3, "hang")


@pytest.mark.slow
@needs_python
def test_a_killed_run_resumes_from_its_log(tmp_path):
    log, failed = tmp_path / "soak.jsonl", {"number": 0, "failures": [["hang", ""]]}
    log.write_text(json.dumps(failed) + '\n{"number": 1, "fai')
    assert main(["--shots", "2", "--jobs", "1", "--log", str(log), "--resume"]), "the earlier failure counts"
    first, second = map(json.loads, log.read_text().splitlines())
    assert (first, second["number"], second["failures"]) == (failed, 1, [])
