"""What is built on a solid's bake, emissions of solids, and the features that are for balls only."""

import json
import sys
from itertools import combinations

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import checkout
from support import internal
from support.build import add, bake, block, choose, ground, launch, primitive, scene, wall_at
from support.busy import HAS_AUDIO
from support.emitting import emit, fill, jar, lie_settled, refused, shown_instances, shown_objects
from support.outputs import attribute, strips, vertices_on
from support.playback import about, on_frame, show
from support.shots import load, save

HALF = 0.008
CORNERS = 0.5 * np.array([(x, y, z, 2) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def die(velocity=(0.4, 0, 0), location=(0, 0, 0.1), **settings):
    obj = block(location, 2 * HALF)
    obj.name = "Die"
    return launch(obj, velocity, **{"mode": "ROLL", "spin": (5, 9, 3), "restitution": 0.3, **settings})


def matrices(emitted, frame):
    is_instanced = emitted[0].carom.emission.instance_count
    return shown_instances(emitted[0], frame) if is_instanced else shown_objects(emitted, frame)


def lowest(emitted, frame):
    """Of each die, in half its thickness."""
    placed = matrices(emitted, frame)
    return (placed @ CORNERS.T)[:, 2].min(axis=1) / (0.5 * np.linalg.norm(placed[:, :3, 0], axis=1))


def test_a_dies_effects_are_at_its_impacts_and_it_does_not_squash():
    floor = ground()
    floor.carom_collider.use_flash = floor.carom_collider.use_recoil = True
    switches = "use_pulse", "use_flash", "use_squash", "use_markers", "use_points", "use_path", "use_tracer"
    body = die(use_sound=HAS_AUDIO, **dict.fromkeys(switches, True))
    assert not bake(body, floor)
    record, events = body.carom.last_bake, body.carom.events()
    assert [note.line for note in record.notices()] == ["A solid does not squash"] and len(body.modifiers) == 1
    assert 2 <= len(events) <= 40 and {event.other for event in events} == {"Ground"}
    points = record.points_object.data
    assert np.array([vertex.co for vertex in points.vertices])[:, 2] == about([0] * len(points.vertices), 2e-4)
    show(events[0].frame)
    corners = CORNERS @ np.array(body.matrix_world, float)[:3].T
    assert np.linalg.norm(corners - events[0].location, axis=1).min() < 3e-4 and body["carom_pulse"] > 0.9
    assert scene().timeline_markers and floor.modifiers and bool(strips()) == HAS_AUDIO
    path = record.path_object.data
    frames, places = attribute(path, "frame")[::5], attribute(path, "position")[::5]
    assert np.array([on_frame(body, frame) for frame in frames]) == about(places, 3e-4)


def test_a_ball_that_becomes_a_solid_loses_its_squash():
    floor, body = ground(), die(shape="SPHERE", use_squash=True)
    bake(body, floor)
    assert body.modifiers
    body.carom.shape = "AUTO"
    bake(body, floor)
    assert not body.modifiers and vertices_on(body, 49)[:, 2].min() == about(0, 1.6e-4)


def test_a_wheels_path_is_that_of_its_rim():
    wheel = launch(block((0, 0, 1), (0.4, 0.02, 0.02)), (0, 0, 0), mode="ROLL", joint="HINGE", spin=(0, 9, 0))
    wheel.carom.use_path, wheel.carom.subframe = True, 0.5
    bake(wheel)
    path = wheel.carom.last_bake.path_object.data
    frames, places = attribute(path, "frame"), attribute(path, "position")
    tip = (np.sign(places[0, 0]) * 0.5, 0, 0)
    assert np.array([on_frame(wheel, frame, tip) for frame in frames[::9]]) == about(places[::9], 1e-3)
    assert frames[0] == 1.5 and np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 0.03


@pytest.mark.parametrize("instances", [False, True], ids=["objects", "instances"])
def test_emitted_dice_each_have_their_own_size_and_turn_and_end_flat(instances):
    emitted = emit(die(), ground(), count=4, spread=0.5, size_variation=0.4, instances=instances)
    first = matrices(emitted, 1)[:, :3, :3]
    sizes = np.linalg.norm(first[:, :, 0], axis=1)
    assert np.ptp(sizes) > 0.1 * HALF and np.ptp(first / sizes[:, None, None], axis=0).max() > 0.1
    assert min(lowest(emitted, frame).min() for frame in np.arange(1, 25, 0.13)) > -0.02
    assert lowest(emitted, 49) == about([0] * 4, 0.02) and matrices(emitted, 49)[:, 2, 3] == about(sizes / 2, 2e-4)


def test_solids_from_faces_start_clear_of_them_by_their_reach():
    floor, source = ground(reach=1), die((0, 0, 0), spin=(0, 0, 0), emit_bake=False)
    source.rotation_euler = 0.6, 0.7, 0
    emitted = emit(source, floor, count=3, surface=floor.name)
    assert [obj.location.z for obj in emitted] == about([np.sqrt(3) * HALF] * 3, 2e-4)


def test_a_burst_of_solids_that_meet_starts_apart_and_on_its_own_side_of_a_wall():
    colliders = ground(), wall_at(0.02)
    emitted = emit(die(location=(0, 0, 0.02)), *colliders, count=30, collide=True, bake=False)
    places = np.array([obj.location for obj in emitted])
    assert min(np.linalg.norm(a - b) for a, b in combinations(places, 2)) > 2 * np.sqrt(3) * HALF
    assert places[:, 0].max() <= 0.02 - HALF and places[:, 2].min() >= HALF and np.abs(places).max() < 0.1


def test_many_automatic_bodies_stay_spheres_and_many_solids_are_refused(capfd):
    scene().frame_end, floor, source = 4, ground(), die()
    count = internal("scene.base.limits").MOST_AUTOMATIC_SOLIDS + 1
    emit(source, floor, count=count, instances=True)
    assert bpy.data.objects["Die Shape"].carom.shape == "SPHERE" and source.carom.shape == "AUTO"
    assert "are spheres, since there are more than" in capfd.readouterr().out
    source.carom.shape = "MESH"
    assert "1,001 solids, over the limit of 1,000" in refused(source, floor, count=1001, instances=False)
    assert "over the limit of 1,000" in refused(source, floor, count=1001, collide=True)
    assert "over the limit" in refused(source, floor, count=50_000)
    source.carom.joint = "HINGE"
    assert "on a joint, so it cannot emit" in refused(source, floor, count=2)


def test_an_empty_with_a_solid_of_children_is_told_to_join_them_before_it_emits():
    block((0, 0, 1), 0.1).parent = source = launch(add("Casing"), (1, 0, 0), mode="ROLL", shape="MESH")
    assert '"Casing" has no faces of its own' in refused(source, ground(), count=2)


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_instances_of_an_uneven_solid_fly_and_first_land_as_its_objects_do(mode):
    scene().frame_end, floor, source = 5, ground(), die(location=(0, 0, 0.12))
    source.data.transform(Matrix.Translation((0.3, 0, 0.2)))
    source.rotation_euler, source.scale = (0.3, 0.2, 1), (0.016, 0.01, -0.03)
    source.rotation_mode, frames = mode, (1, 3, 4.9)
    bodies = emit(source, floor, count=3, spread=0.5, size_variation=0.4)
    assert any(body.carom.events()[0].frame < 4.9 for body in bodies if body.carom.events())
    wanted = [matrices(bodies, frame) @ CORNERS.T for frame in frames]
    instances = emit(source, instances=True)
    assert np.array([matrices(instances, frame) @ CORNERS.T for frame in frames]) == about(wanted, 1e-4)


def test_fill_makes_spheres_of_an_automatic_cube():
    scene().frame_end, container = 8, jar()
    assert lie_settled(fill(primitive("cube", size=0.2, location=(5, 0, 0)), container, count=5), container)


def tune_for(body):
    body.carom.tune_source, body.carom.tune_sound, body.carom.spin = "MARKERS", "NONE", (0, 0, 0)
    for frame in (12, 20):
        scene().timeline_markers.new("C4", frame=frame)
    return body


def test_a_track_makes_a_sphere_of_an_automatic_cube():
    choose(body := tune_for(die((0, 0, 0), restitution=0.7)))
    bpy.ops.carom.build_track(source="MARKERS")
    assert body.carom.shape == "SPHERE" and [event.frame for event in body.carom.events()] == about((12, 20), 0.03)


def test_one_ball_per_note_throws_an_automatic_cube_as_spheres():
    choose(tune_for(die()), block((0.5, 0, 0), (0.2, 0.2, 0.02)))
    bpy.ops.carom.ball_per_note()
    thrown = sorted(bpy.data.collections["Die Emission"].objects, key=lambda obj: obj.name)
    assert [obj.carom.events()[0].frame for obj in thrown] == about((12, 20), 0.03)


@pytest.mark.parametrize("operator", ["fill", "build_track", "ball_per_note"])
def test_what_is_for_balls_refuses_a_mesh(operator):
    choose(tune_for(die(shape="MESH")), jar())
    with pytest.raises(RuntimeError, match=r'"Die".* a solid.*Set Shape to Sphere'):
        getattr(bpy.ops.carom, operator)()


def test_the_command_bakes_a_die_and_a_hinge(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ground()
    die(collider_source="VISIBLE")
    wheel = launch(block((0, 1, 1), 0.2), (0, 0, 0), mode="ROLL", joint="HINGE", spin=(0, 1, 0), joint_damping=0)
    wheel.name, wheel.carom.collider_source = "Wheel", "VISIBLE"
    arguments = ["bake", str(save()), "--output", "baked.blend", "--report", "report.json"]
    assert sys.modules[checkout.MODULE].main(arguments) == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert [body["outcome"] for body in report["bodies"]] == ["AT_REST", "FINISHED"] and not report["warnings"]
    objects = load()
    assert vertices_on(objects["Die"], 49)[:, 2].min() == about(0, 1.6e-4)
    assert objects["Wheel"].rotation_euler.y == about(2, 0.01)
