"""Emitting objects: what is drawn, and where the bodies start."""

import math

import bpy
import numpy as np
import pytest

from support.build import (
    add,
    bake,
    block,
    choose,
    clear,
    collection,
    gliding,
    ground,
    key,
    launch,
    polygons,
    primitive,
    scene,
    sheet,
    wall_at,
)
from support.emitting import emit, launches, pellet, refused, shown_objects
from support.judge import keeps_the_promise, stay_apart
from support.nodes import instance_on_points
from support.playback import about, key_dump, matrix_on, on_frame, show


def setting(bodies, name):
    return np.array([getattr(body.carom, name) for body in bodies])


def evenness(shares):
    """The Kolmogorov-Smirnov statistic against a uniform draw. It passes 1.63 once in a hundred times."""
    return np.abs(np.sort(shares) - (np.arange(len(shares)) + 0.5) / len(shares)).max() * len(shares) ** 0.5


def test_it_makes_so_many_baked_bodies_that_share_the_mesh():
    source, wall = pellet(), wall_at(2)
    bodies = emit(source, wall, count=50, spread=0.5, seed=1)
    assert bodies == list(bpy.data.collections["Pellet Emission"].objects) and len(scene().objects) == 52
    assert [body.name for body in bodies] == [f"Pellet {number:03}" for number in range(1, 51)]
    assert len(bodies) + 2 == len(bpy.data.objects) and {body.data for body in bodies} == {source.data}
    assert set(bpy.context.selected_objects) == {source, wall} and not source.animation_data
    for body in bodies:
        x, y, z = np.multiply(body.carom.direction, 6)
        (impact,) = body.carom.events()
        assert impact.frame == pytest.approx(1 + 24 * 1.9 / x, abs=1e-3) and impact.other == "Wall"
        assert on_frame(body, 25) == about((3.8 - x, y, z))


@pytest.mark.parametrize("spread", [0.5, math.pi])
def test_directions_are_uniform_over_the_cap(spread):
    x, y, z = setting(emit(pellet((0, 0, -3)), count=600, spread=spread, bake=False), "direction").T
    assert -z.max() >= math.cos(spread) - 1e-6
    assert evenness((1 + z) / (1 - math.cos(spread))) < 1.63 and evenness(np.arctan2(y, x) / math.tau + 0.5) < 1.63


def test_a_locked_axis_makes_an_even_fan():
    source = pellet((3, 0, 3), lock_axes=(False, False, True))
    x, y, z = setting(emit(source, count=400, spread=1, bake=False), "direction").T
    assert not z.any() and np.abs(np.arctan2(y, x)).max() <= 1 and evenness(np.arctan2(y, x) / 2 + 0.5) < 1.63


def test_a_seed_gives_the_numbers_of_pythons_generator_whatever_the_count():
    source, options = pellet(), {"spread": 1, "speed_variation": 0.5, "size_variation": 0.5, "launch_frames": 20}
    few = [key_dump(body) for body in emit(source, count=5, seed=1, **options)]
    bodies = emit(source, count=12)
    assert [key_dump(body) for body in bodies[:5]] == few
    # The first, third and fourth of `random.Random(1).random()`.
    assert bodies[0].carom.direction[0] == pytest.approx(1 - 0.134364244 * (1 - math.cos(1)))
    assert (bodies[0].carom.speed / 6, bodies[0].scale.x) == pytest.approx((0.5 + 0.763774619, 0.5 + 0.255069026))
    assert not any(key_dump(body) in few for body in emit(source, count=5, seed=2))


def test_speeds_and_sizes_vary_evenly_and_the_sphere_follows():
    source = pellet()
    bodies = emit(source, count=200, speed_variation=0.5, size=2, size_variation=0.25)
    sizes = np.array([body.scale.x for body in bodies])
    assert evenness((setting(bodies, "speed") - 3) / 6) < 1.63 and evenness(sizes - 1.5) < 1.63
    assert [body.carom.last_bake.radius for body in bodies] == about(0.1 * sizes, 1e-6)
    source.carom.use_auto_radius, source.carom.radius = False, 0.3
    assert [body.carom.last_bake.radius for body in emit(source, count=5)] == about(0.3 * sizes[:5], 1e-6)


def test_bodies_show_only_from_their_launch_to_their_end():
    bodies = emit(pellet(), count=40, launch_frames=10, lifetime=42)
    starts, ends = setting(bodies, "frame_start"), setting(bodies, "frame_end")
    assert set(starts) == set(range(1, 11)) and np.bincount(starts).max() <= 5
    assert (ends == np.minimum(starts + 42, 49)).all()
    for frame in (-5, 0.99, 1, 4.99, 5, 20, 45, 45.5, 49, 50):
        show(frame)
        living = ((starts <= frame) & (frame <= ends)).tolist()
        assert [body.visible_get() for body in bodies] == living == [not body.hide_render for body in bodies]


def test_arguments_that_are_left_out_come_from_the_source_and_given_ones_stay_there():
    source, wall = pellet(), wall_at(2)
    source.carom.emit_count, source.carom.emit_spread = 7, 0
    assert len(emit(source, wall, lifetime=20)) == 7 and source.carom.emit_lifetime == 20
    source.carom.emit_lifetime = 30
    bodies = emit(source, count=3)
    assert setting(bodies, "frame_end").tolist() == [31] * 3
    assert [on_frame(body, 25) for body in bodies] == about([(-2.2, 0, 0)] * 3)


@pytest.mark.parametrize("mode", ["REFLECT", "SLIDE", "ROLL"])
def test_each_keeps_the_promise(mode):
    room, pillar = block((0, 0, 0), 3), primitive("cone", vertices=5, radius1=0.5, location=(0.9, 0, -0.5))
    source = pellet(mode=mode)
    for body in emit(source, room, pillar, count=4, spread=1, size_variation=0.5, launch_frames=8, lifetime=20):
        assert body.carom.events() and keeps_the_promise(body, 0.1 * body.scale.x, [room, pillar])


def test_they_ignore_each_other_unless_told_to_collide():
    source, room, floor = pellet((0, 0, 8)), block((0, 0, 0), 2), sheet((0, 0, 0), (0.8, 0, 0), (0, 0.8, 0))
    bodies = emit(source, room, count=8, surface=floor.name, seed=2, spread=1, lifetime=24)
    assert {event.other for body in bodies for event in body.carom.events()} == {room.name}
    scene().frame_end = 25
    bodies = emit(source, collide=True)
    assert any(event.other.startswith("Pellet") for body in bodies for event in body.carom.events())
    assert stay_apart(bodies, per_frame=2)


@pytest.mark.parametrize("way", ["VISIBLE", "COLLECTION"])
def test_the_source_becomes_a_body_and_so_no_collider(way):
    source, wall = pellet(enabled=False, collider_source=way), wall_at(2)
    source.carom.collider_collection = collection("Set", source, wall)
    (body,) = emit(source, count=1, spread=0)
    bake(body)
    assert [event.other for event in body.carom.events()] == ["Wall"] and on_frame(body, 25) == about((-2.2, 0, 0))


def test_a_body_can_be_edited_baked_again_and_cleared_while_it_is_hidden():
    body = emit(pellet(), wall_at(2), count=2, spread=0, launch_frames=10, lifetime=24)[1]
    keys, start = key_dump(body), body.carom.frame_start
    for frame in (1, 45):
        show(frame)
        assert not body.visible_get() and not bake(body) and key_dump(body) == keys and not body.visible_get()
    body.carom.speed, body.carom.frame_start, body.scale = 3, start - 4, (2, 2, 2)
    bake(body)
    assert on_frame(body, start + 20) == about((0.6, 0, 0)) and len(shown_objects([body], start - 4))
    show(1)
    clear(body)
    assert body.visible_get() and not body.hide_render and not body.animation_data and not any(body.location)


@pytest.mark.parametrize("driver", ["keys", "parent", "constraint"])
def test_a_moving_source_emits_from_where_it_is_and_passes_on_its_velocity(driver):
    source, carrier = pellet(inherit_velocity=True), gliding(add("Carrier"), (0, 2, 0))
    if driver == "keys":
        key(source, "location", {1: (0, 0, 0), 49: (0, 4, 0)})
    elif driver == "parent":
        source.parent = carrier
    else:
        source.constraints.new("COPY_LOCATION").target = carrier
    show(30)
    bodies = emit(source, count=8, spread=0, launch_frames=20)
    assert scene().frame_current == 30
    places, velocities = launches(bodies)
    assert places == about(np.outer(setting(bodies, "frame_start") - 1, (0, 2 / 24, 0)))
    assert velocities == about([(6, 2, 0)] * 8, 1e-3)


def test_a_turning_turret_aims_turns_and_scales_each_body():
    turret, source = add("Turret", scale=(2, 2, 2)), pellet(location=(1, 0, 0), direction_space="LOCAL")
    source.parent, source.rotation_mode, source.delta_location = turret, "QUATERNION", (0, 0, 0.5)
    key(turret, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 2.4)})
    bodies = emit(source, count=6, spread=0, launch_frames=24)
    for body, velocity in zip(bodies, launches(bodies)[1], strict=True):
        start = body.carom.frame_start
        assert velocity == about((6 * math.cos(0.1 * (start - 1)), 6 * math.sin(0.1 * (start - 1)), 0), 1e-3)
        assert matrix_on(body, start) == about(matrix_on(source, start)) and not body.parent


@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_baked_source_keeps_its_bake_and_emits_as_without_it(is_keyed):
    source, floor = pellet(location=(0, 0, 1), mode="ROLL", direction_space="LOCAL"), ground()
    if is_keyed:
        key(source, "location", {1: (0, 0, 1), 25: (0, 24, 1)})
    bake(source, floor)
    show(33)
    before = key_dump(source), source.carom.events(), source.matrix_world.copy()
    bodies = emit(source, count=4, spread=0, launch_frames=20)
    assert (key_dump(source), source.carom.events(), source.matrix_world) == before
    places, velocities = launches(bodies)
    assert places == about([(0, is_keyed * (body.carom.frame_start - 1), 1) for body in bodies])
    assert velocities[:, :2] == about([(6, 0)] * 4, 1e-3) and all(body.carom.events() for body in bodies)


def test_a_baked_source_that_was_moved_emits_from_its_new_place():
    source = pellet()
    bake(source)
    source.location.z = 3
    assert all(body.location[:] == (0, 0, 3) for body in emit(source, count=4, launch_frames=9))
    assert source.location[:] == (0, 0, 3)


def test_a_hidden_empty_with_an_odd_name_emits_bodies_that_show():
    source = launch(add('{0} "a\\' + "é" * 28), (6, 0, 0), radius=0.5)
    source.hide_viewport = source.hide_render = True
    bodies = emit(source, wall_at(2), count=3, spread=0)
    assert shown_objects(bodies, 25)[:, :3, 3] == about([(-3, 0, 0)] * 3) and not bodies[0].hide_render
    assert source.hide_viewport and [body.name[-4:] for body in bodies] == [" 001", " 002", " 003"]


def test_bodies_have_the_sources_modifiers_and_are_no_simulated_rigid_bodies():
    source = pellet()
    source.modifiers.new("Array", "ARRAY").count = 3
    bpy.ops.rigidbody.object_add(type="ACTIVE")
    (body,) = emit(source, wall_at(2), count=1, spread=0)
    assert body.carom.last_bake.radius == pytest.approx(0.3) and on_frame(body, 25, (0.2, 0, 0)) == about((-2.8, 0, 0))
    assert not body.rigid_body and list(scene().rigidbody_world.collection.objects) == [source]
    assert "Bake the Rigid Body World's cache" in refused(source, launch_frames=5)


def test_faces_are_drawn_by_their_evaluated_area_and_left_along_their_normals():
    points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (5, 0, 0), (5, 3, 0), (5, 3, 1), (5, 0, 1)]
    surface = polygons(points, [(0, 1, 2, 3), (4, 5, 6, 7)], scale=(-1, 1, 1))
    array = surface.modifiers.new("Array", "ARRAY")
    array.relative_offset_displace, surface.hide_viewport = (0, 0, 10), True
    bodies = emit(pellet(margin=0.05), count=800, spread=0, surface=surface.name, bake=False)
    places, directions = np.array([body.location for body in bodies]), setting(bodies, "direction")
    on_floor = directions[:, 2] > 0.5
    assert on_floor.mean() == pytest.approx(0.25, abs=0.04) and (places[:, 2] > 5).mean() == pytest.approx(
        0.5, abs=0.05
    )
    assert directions == about(np.where(on_floor[:, None], (0, 0, 1), (-1, 0, 0)))
    gaps = np.where(on_floor, places[:, 2] % 10, -5 - places[:, 0])
    assert gaps.min() > 0.15 and gaps.max() < 0.151
    assert evenness(places[~on_floor, 1] / 3) < 1.63 and evenness(places[~on_floor, 2] % 10) < 1.63


def test_rain_starts_under_its_sheet_but_nothing_starts_inside_a_closed_shape():
    source, cloud, box = pellet((0, 0, -6)), ground(z=5, reach=1), block((9, 0, 0), 2)
    bodies = emit(source, cloud, count=10, spread=0, surface=cloud.name, along_normals=False)
    places, velocities = launches(bodies)
    assert places[:, 2] == about([4.9] * 10, 1e-3) and velocities == about([(0, 0, -6)] * 10, 1e-3)
    assert not any(body.carom.events() or body.carom.last_bake.warnings() for body in bodies)
    places = launches(emit(source, count=30, surface=box.name))[0]
    assert np.abs(places - (9, 0, 0)).max(axis=1) == about([1.1] * 30, 1e-3)


def test_a_spinning_surface_flings_each_body_from_where_its_face_is():
    source, disc = pellet((0, 0, 1), inherit_velocity=True), ground(reach=1)
    key(disc, "rotation_euler", {-23: (0, 0, 0), 49: (0, 0, 6)})
    bodies = emit(source, count=8, spread=0, surface=disc.name, launch_frames=20)
    places, velocities = launches(bodies)
    assert velocities == about(np.cross((0, 0, 2), places) + np.array((0, 0, 1)), 2e-3)
    for body, place in zip(bodies, places, strict=True):
        assert np.abs(np.linalg.solve(matrix_on(disc, body.carom.frame_start), (*place, 1))[:2]).max() <= 1


def test_without_a_surface_the_source_emits_from_its_own_faces():
    places = launches(emit(pellet(location=(0, 0, 2)), count=20, from_faces=True, size=0.1))[0]
    assert np.abs(places - (0, 0, 2)).max(axis=1) == about([0.11] * 20)


@pytest.mark.parametrize(
    ("settings", "arguments", "words"),
    [
        ({"mode": "FOLLOW"}, {}, "Set Mode"),
        ({}, {"count": 0}, "Set Count"),
        ({}, {"count": 20_001}, "switch on Make Instances"),
        ({}, {"count": 100_001, "instances": True}, "limit of 100,000"),
        ({}, {"launch_frames": 49}, "Lower Launch Frames"),
        ({}, {"spread": math.nan}, "not a number"),
        ({"speed": math.nan}, {}, "not a number"),
        ({"bounciness": math.nan}, {"instances": True}, "not a number"),
        ({"direction": (0, 0, 0)}, {}, "Change Direction"),
        ({"lock_axes": (True, False, False)}, {}, "Lock Axes"),
        ({}, {"surface": "Missing"}, "no object has that name"),
        ({}, {"surface": "Empty"}, '"Empty" has no faces'),
        ({}, {"size": 40}, "has no room"),
        ({}, {"size": 40, "instances": True}, "has no room"),
    ],
)
def test_a_refusal_names_the_remedy_and_leaves_the_last_emission(settings, arguments, words):
    source, room = pellet(use_path=True), block((0, 0, 0), 3)
    room.modifiers.new("Thick", "SOLIDIFY").thickness = -30
    add("Empty")
    emit(source, room, count=3, launch_frames=5)
    for name, value in settings.items():
        setattr(source.carom, name, value)
    message = refused(source, room, **{"seed": 5} | arguments)
    assert words in message and ('"Pellet"' in message or "Empty" in words) and "~" not in message


def test_an_emitted_body_and_a_source_in_edit_mode_are_refused():
    source = pellet()
    assert 'was emitted by "Pellet"' in refused(emit(source, count=2)[0])
    choose(source)
    bpy.ops.object.mode_set(mode="EDIT")
    assert "Go to Object Mode" in refused(source)


def test_a_surface_with_too_many_instances_is_refused():
    leaf = primitive("grid", x_subdivisions=100, y_subdivisions=100)
    instance_on_points(polygons(np.arange(3000).reshape(-1, 3), [], "Forest"), leaf)
    message = refused(pellet(), surface="Forest")
    assert '"Forest" has 20,000,000 triangles' in message and "simpler" in message
