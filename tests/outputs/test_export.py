"""How much of a bake is left when Export Motion has written it, and Blender has imported it again."""

import json

import pytest

import checkout
from support.processes import run_in_blender

RADIUS = 0.1
#: The top speed of each shot, with what a fall from the ceiling adds.
SPEEDS = {"roll": 6.1, "carried": 6.1, "bullet": 100.0}


@pytest.fixture(scope="module")
def trips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    run_in_blender(checkout.ROOT / "tests/round_trips.py", folder, str(folder))
    found = json.loads((folder / "trips.json").read_text())
    assert all(trip["impacts"] > 10 for trip in found)
    return {(trip["shot"], trip["recipe"]): trip for trip in found}


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["glTF defaults", "FBX defaults"])
def test_the_defaults_lose_the_impacts_the_clearance_and_the_spin(trips, recipe):
    assert trips["bullet", recipe]["miss"] > RADIUS and trips["bullet", recipe]["depth"] > RADIUS
    assert trips["roll", recipe]["miss"] > RADIUS / 2 and trips["roll", recipe]["spin"] > 0.1


@pytest.mark.parametrize("shot", [*SPEEDS, "arcs", "23.976 fps"])
def test_gltf_keeps_impacts_clearance_and_spin(trips, shot):
    trip = trips[shot, "glTF"]
    assert trip["stray"] < 0.002 * RADIUS and trip["depth"] < 0.01 * RADIUS and trip["spin"] < 0.003
    assert trip["keys"] < 400


@pytest.mark.parametrize("shot", SPEEDS)
def test_fbx_stays_clear_and_misses_by_half_a_step_at_most(trips, shot):
    trip = trips[shot, "FBX"]
    assert trip["stray"] <= SPEEDS[shot] / 24 / 100 and trip["depth"] < 0.01 * RADIUS and trip["spin"] < 0.01


def test_gltf_lasts_as_long_at_a_fractional_frame_rate(trips):
    assert trips["23.976 fps", "glTF"]["seconds"] == pytest.approx(2.002, rel=1e-6)
