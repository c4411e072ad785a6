"""Fill, judged by where the balls lie and what they then do."""

import itertools

import bpy
import numpy as np
import pytest

from support import internal
from support.build import bake, block, choose, duplicate, ground, key, launch, primitive, scene
from support.emitting import emit, everything, fill, jar, lie_settled, marble, opened, spheres
from support.outputs import inventory
from support.playback import about, on_frame, show


def bowl():
    obj = primitive("uv_sphere", segments=16, ring_count=8, radius=0.5, location=(0, 0, 0.5))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.bisect(plane_co=(0, 0, 0.5), plane_no=(0, 0, 1), clear_outer=True)
    bpy.ops.object.mode_set(mode="OBJECT")
    return [obj]


def hollow_box(mirrored=False):
    obj = block((0, 0, 0.25), 1)
    obj.data.transform(np.diag((0.5, 0.5, 0.5, 1)).tolist())
    solidify = obj.modifiers.new("Wall", "SOLIDIFY")
    solidify.thickness, solidify.offset, obj.scale.x = 0.6, 1, -1 if mirrored else 1
    return [obj]


def crate():
    sides = [block((0.3 * x, 0.3 * y, 0.25), (0.7 - 0.6 * abs(x), 0.7 - 0.6 * abs(y), 0.5)) for x, y in AROUND]
    return [ground(), *sides]


def tilted():
    obj = jar(radius=1, height=2)
    obj.scale, obj.rotation_euler.y = (0.3, 0.35, 0.4), 0.4
    return [obj]


def table():
    return block((0, 0, -0.15), (3, 3, 0.3))


AROUND = [(1, 0), (-1, 0), (0, 1), (0, -1)]
# What makes each container, and how far from the Z axis and how high a centre can be inside it.
CONTAINERS = {
    "jar": (lambda: [jar()], 0.3, 0.8),
    "thick glass": (lambda: [jar(wall=0.3)], 0.3, 0.8),
    "bowl": (bowl, 0.5, 0.5),
    "closed box": (lambda: [block((0, 0, 0.25), 0.5)], 0.25, 0.5),
    "closed box on a table": (lambda: [block((0, 0, 0.25), 0.5), table()], 0.25, 0.5),
    "hollow box": (hollow_box, 0.25, 0.5),
    "mirrored hollow box": (lambda: hollow_box(mirrored=True), 0.25, 0.5),
    "jar with a lid": (lambda: [jar(wall=0.3), block((0, 0, 0.95), (1.2, 1.2, 0.3))], 0.3, 0.8),
    "crate of five objects": (crate, 0.25, 0.5),
    "tilted and scaled": (tilted, 0.6, 0.7),
    "jar on a vast slab": (lambda: [jar(), block((0, 0, -0.5), (200, 200, 1))], 0.3, 0.8),
}


def refused(source, *container, **arguments):
    """The message. Nothing may have changed."""
    choose(source, *container)
    before = everything(source), source.carom.mode, source.carom.fill_by
    with pytest.raises(RuntimeError) as caught:
        bpy.ops.carom.fill(**arguments)
    assert "Traceback" not in str(caught.value)
    assert (everything(source), source.carom.mode, source.carom.fill_by) == before
    return str(caught.value)


@pytest.mark.parametrize("kind", CONTAINERS)
def test_the_balls_lie_settled_inside(kind):
    make, reach, height = CONTAINERS[kind]
    container = make()
    balls = fill(marble(), *container, count=8)
    centres, _ = spheres(balls)
    assert len(balls) == 8 and lie_settled(balls, *container)
    assert np.abs(centres[:, :2]).max() < reach and 0 < centres[:, 2].min() <= centres[:, 2].max() < height
    assert not any(ball.carom.last_bake.warnings() for ball in balls)


@pytest.mark.parametrize("level", [0.6, 1])
def test_they_reach_the_level(level):
    container = jar(radius=0.55, location=(1, 2, 3))
    balls = fill(marble(), container, level=level)
    assert lie_settled(balls, container) and spheres(balls)[0][:, 2].max() + 0.1 == about(3 + 0.8 * level, 0.1)
    # Loose heaps of spheres take up over half of a wide container, and less of a narrow one.
    assert len(balls) * 4 / 3 * 0.1**3 > 0.4 * 0.55**2 * 0.8 * level


def test_a_seed_gives_the_same_heap_as_objects_and_as_instances_and_sizes_vary():
    source, container = marble(radius=0.2), jar(radius=0.35)
    balls = fill(source, container, count=10, size=0.5, size_variation=0.3, seed=4)
    centres, radii = spheres(balls, radius=0.2)
    assert lie_settled(balls, container, radius=0.2) and 0.07 <= radii.min() < 0.09 < 0.11 < radii.max() <= 0.13
    instances = fill(source, instances=True)
    assert len(instances) == 1 and lie_settled(instances, container, radius=0.2)
    assert spheres(instances)[0] == about(centres) and spheres(fill(source, seed=5))[0] != about(centres, 0.01)


def test_a_narrow_frame_takes_one_layer():
    container = opened(block((0, 0, 0.4), (0.9, 0.21, 0.8)))
    balls = fill(marble(), container, level=0.8)
    assert len(balls) >= 9 and lie_settled(balls, container)


def test_they_settle_along_the_scenes_gravity_wherever_their_origin_is():
    source, container = marble(), jar()
    for vertex in source.data.vertices:
        vertex.co.z += 0.1
    scene().gravity, container.rotation_euler.y = (-9.81, 0, 0), np.pi / 2
    balls = fill(source, container, count=3)
    for frame in (1, 49):
        assert [on_frame(ball, frame, (0, 0, 0.1))[0] for ball in balls] == about([0.1] * 3, 0.001)


@pytest.mark.parametrize("instances", [False, True])
def test_they_go_with_a_container_that_is_animated_afterwards(instances):
    source, container = marble(), jar()
    before = spheres(fill(source, container, count=6, instances=instances))[0]
    key(container, "location", {10: (0, 0, 0), 40: (0, 0, 0.5)}, "BEZIER")
    show(30)
    choose(source)
    assert (bpy.ops.carom.fill if instances else bpy.ops.carom.bake_emission)() == {"FINISHED"}
    emitted = [obj for obj in scene().objects if obj.carom.emission.source]
    assert spheres(emitted, 9)[0] == about(before, 0.005) and spheres(emitted, 49)[0][:, 2] == about(
        before[:, 2] + 0.5, 0.02
    )


def test_a_ball_that_is_dropped_in_stirs_them():
    source, container = marble(), jar(radius=0.4)
    balls = fill(source, container, count=10)
    stone = launch(primitive("ico_sphere", radius=0.15, location=(0.03, 0, 1)), (0, 0, -2), mode="ROLL", mass=10)
    bake(stone, container)
    assert {event.other for event in stone.carom.events()} & {ball.name for ball in balls}
    assert np.abs(spheres(balls, 49)[0] - spheres(balls, 1)[0]).max() > 0.02


def test_a_second_kind_of_ball_lies_on_the_first():
    source, container = marble(), jar()
    first = fill(source, container, count=6)
    second = fill(duplicate(source), container, count=6, seed=1)
    assert lie_settled(first + second, container)


def test_it_leaves_room_for_locked_bodies_that_stick_through_the_wall_and_each_other():
    stone = launch(primitive("uv_sphere", radius=0.2, location=(0.25, 0, 0.15)), (0, 0, 0))
    bake(stone)
    stone.carom.locked = True
    duplicate(stone)
    balls = fill(marble(), jar(), count=8)
    assert np.linalg.norm(spheres(balls)[0] - stone.location, axis=1).min() == about(0.3, 0.002)
    assert spheres(balls, 49)[0] == about(spheres(balls)[0], 0.005)


def test_it_replaces_an_emission_is_one_undo_step_and_can_be_removed():
    source, container = launch(marble(), (3, 0, 0), lock_axes=(False, True, False)), jar()
    empty = inventory()
    emit(source, container, count=2, lifetime=5)
    before = inventory()
    bpy.ops.ed.undo_push()
    bpy.ops.carom.fill("EXEC_DEFAULT", True, count=4)
    assert lie_settled(list(bpy.data.collections["Marble Emission"].objects), container)
    assert len(bpy.data.objects) == 6 and (source.carom.mode, source.carom.speed) == ("REFLECT", 3)
    bpy.ops.ed.undo()
    assert inventory() == before
    bpy.ops.ed.redo()
    bpy.ops.carom.remove_emission()
    assert inventory() == empty


def test_cancelling_at_any_stage_changes_nothing():
    source, container = marble(), jar(height=0.3)
    fill(source, container, count=2)
    before, start = everything(source), internal("scene.fill.fill").fill
    for share in (0, 0.03, 0.05, 0.3, 0.81, 0.9):
        work = start(scene(), bpy.context.view_layer, [source, container], source, {"emit_count": 3})
        shares = list(itertools.takewhile(lambda done: done <= share, work))  # noqa: B023
        work.close()
        assert everything(source) == before and shares == sorted(shares)


def test_too_many_are_refused_with_the_number_that_fits():
    source, container = marble(), jar(height=0.4)
    message = refused(source, container, count=5000)
    assert '"Jar" holds about' in message and "Lower Count or Size" in message
    room = int(message.split("about ")[1].split()[0])
    assert len(fill(source, container, count=room)) == room > 8
    assert "over the limit of 20,000 balls" in refused(source, container, level=1, size=0.02)


def test_a_heap_that_passes_the_limit_of_steps_is_refused(monkeypatch):
    monkeypatch.setattr(internal("physics.heap.heap"), "MOST_HEAP_STEPS", 100)
    assert 'jam in "Jar". Try another Seed' in refused(marble(), jar(), count=15)


@pytest.mark.parametrize("case", ["floor", "upside down", "glass on its side", "too narrow", "trigger"])
def test_what_holds_nothing_is_refused(case):
    container = ground() if case == "floor" else jar(wall=0.3 * (case == "glass on its side"))
    container.rotation_euler.x = {"upside down": np.pi, "glass on its side": 1.7}.get(case, 0)
    container.scale.x = 0.2 if case == "too narrow" else 1
    if case == "trigger":
        container.carom_collider.response = "TRIGGER"
    assert f'"{container.name}" holds no ball of "Marble"' in refused(marble(), container, count=3)


def test_it_needs_a_container_that_it_collides_with_and_gravity():
    source, container = marble(), jar()
    assert '"Marble" has no container to fill. Select the container' in refused(source)
    scene().use_gravity = False
    assert "the scene has no gravity" in refused(source, container)
    source.carom.collider_source = "COLLECTION"
    assert '"Marble" does not collide with "Jar"' in refused(source, container)
