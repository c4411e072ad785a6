"""The laws of the fields, against Blender's rigid body and against each other."""

import numpy as np
import pytest

from support.build import last_for, scene
from support.fields import breeze, environment, field, rigid_path
from support.fields.cases import CASES, MASS, START, build_case

SUBSTEPS = 10


def stepped_like_bullet(forces):
    """Steps a body as Blender's simulation does, so that only the laws can differ."""
    place, velocity, step = np.array(START), np.zeros(3), 1 / 24 / SUBSTEPS
    places = [place]
    for number in range(24 * SUBSTEPS):
        time = (number + 0.5) * step
        force = forces.force_at(tuple(place.tolist()), tuple(velocity.tolist()), time)[0]
        velocity = velocity + (np.array(force) / MASS + forces.gravity_at(time)) * step
        places.append(place := place + velocity * step)
    return np.array(places[::SUBSTEPS])


@pytest.mark.parametrize("name", CASES)
def test_each_law_is_the_one_that_a_rigid_body_feels(name):
    last_for(1)
    build_case(name)
    ours, theirs = stepped_like_bullet(environment()), rigid_path(START, MASS, SUBSTEPS)
    unforced = np.array(START) + scene().use_gravity * np.array(scene().gravity) / 2
    assert np.linalg.norm(theirs[-1] - unforced) > 0.005
    assert np.abs(ours - theirs).max() < 2e-4 * np.linalg.norm(theirs - START, axis=1).max() + 2e-5


@pytest.mark.parametrize("name", CASES)
def test_arrays_give_what_floats_do(name):
    source = build_case(name)
    forces, chance = environment(), np.random.default_rng(1)
    places, velocities = chance.normal(size=(2, 3, 40)) * 2
    places[:, 0], velocities[:, 0] = source.location, 0
    each = [
        forces.force_at(tuple(p), tuple(v), 0.3) for p, v in zip(places.T.tolist(), velocities.T.tolist(), strict=True)
    ]
    force, damping = forces.forces_at(places, velocities, 0.3)
    assert pytest.approx(np.array([one[0] for one in each]), rel=1e-12, abs=1e-12) == force.T
    assert damping == pytest.approx([one[1] for one in each], rel=1e-12)
    assert all(type(number) is float for one in each for number in (*one[0], one[1]))
    assert forces.forces_at(places[:, :0], velocities[:, :0], 0.3)[0].shape == (3, 0)
    assert all(forces.safe_way(tuple(place), 0.3) > 0 for place in places.T.tolist())


@pytest.mark.parametrize("name", [name for name, (_, each) in CASES.items() if each.get("shape") != "SURFACE"])
def test_damping_is_no_less_than_the_slope_of_the_force(name):
    build_case(name)
    forces = environment()
    for place, velocity, nudge in np.random.default_rng(2).normal(size=(30, 3, 3)):
        force, damping = forces.force_at(tuple(place), tuple(velocity), 0.3)
        nudged = forces.force_at(tuple(place), tuple(velocity + 1e-6 * nudge), 0.3)[0]
        assert np.linalg.norm(np.subtract(nudged, force)) <= 1.001e-6 * np.linalg.norm(nudge) * damping + 1e-12


def test_an_even_field_allows_any_way():
    breeze(flow=1), field("VORTEX"), field("HARMONIC")
    assert environment().safe_way((1.0, 2.0, 3.0), 0.0) == np.inf


@pytest.mark.parametrize(
    "bounds",
    [
        {"use_max_distance": True, "distance_max": 0.3},
        {"use_max_distance": True, "distance_max": 0.3, "shape": "PLANE"},
        {"falloff_type": "TUBE", "use_radial_max": True, "radial_max": 0.2},
        {"falloff_type": "CONE", "use_radial_max": True, "radial_max": 5},
    ],
    ids=str,
)
def test_safe_ways_lead_into_a_small_field_in_few_steps(bounds):
    field("WIND", **{"shape": "POINT", **bounds})
    forces, inside = environment(), np.array((0, 0, 3.0 if "falloff_type" in bounds else 0.0))
    for way in np.random.default_rng(3).normal(size=(20, 3)):
        way[2] = np.clip(way[2], 0.3, 1)
        way, left, steps = way / np.linalg.norm(way), 100.0, 0
        while not any(forces.force_at(place := tuple((inside - way * left).tolist()), (0.0, 0.0, 0.0), 0.0)[0]):
            left, steps = left - forces.safe_way(place, 0.0), steps + 1
            assert left > -0.3 and steps < 60
