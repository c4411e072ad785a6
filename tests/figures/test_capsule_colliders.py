"""A capsule is swept whole against colliders that stand still, move, turn or deform."""

import math

import bpy
import numpy as np
import pytest
from whole_capsule import capsule_stays_clear, figure, lower_centre

from support.build import add, bake, block, gliding, ground, key, last_for, refusal, sheet, soup, terrain
from support.judge import distance_to, triangles_of
from support.playback import about, after, show


def tabletop(x=3.5, z=1.2, size=(1, 9, 0.04)):
    top = block((x, 0, z), size)
    top.name = "Table"
    return top


def events_with(body, other):
    return [event for event in body.carom.last_bake.events() if event.other == other.name]


def events_are_on_their_colliders(body):
    for event in body.carom.last_bake.events():
        show(event.frame)
        record = body.carom.last_bake
        assert distance_to(np.array(event.location), triangles_of(bpy.data.objects[event.other])) < 5e-3
        along = np.add(event.location, record.radius * np.array(event.normal)) - lower_centre(body)
        assert math.hypot(*along[:2]) < 0.01 and -0.01 < along[2] < record.segment[2] + 0.01
    return True


@pytest.mark.parametrize(
    ("z", "thickness", "stop", "point"),
    [(1.2, 0.04, 2.75, 1.18), (0.3, 0.6, 2.75, 0.6), (1, 4, 2.75, 0.875), (1.85, 0.4, 2.8, 1.65)],
)
@pytest.mark.parametrize("mode", ["SLIDE", "FOLLOW"])
def test_it_stops_at_what_is_in_its_way_at_any_height(z, thickness, stop, point, mode):
    last_for(3)
    body, top = figure(velocity=(2, 0, 0), mode=mode, use_detours=False), tabletop(z=z, size=(1, 9, thickness))
    if mode == "FOLLOW":
        key(body, "location", {1: (0, 0, 0), 73: (6, 0, 0)})
    bake(body, ground(), top)
    assert after(body, 3) == about((stop, 0, 0), 2e-3)
    assert events_with(body, top)[0].location[:] == about((3, 0, point), 2e-3)
    assert events_are_on_their_colliders(body)


def test_seams_in_a_floor_a_wall_and_a_ceiling_do_not_catch():
    last_for(3)
    cells = [(x, y) for x in np.arange(-1, 6, 0.7) for y in np.arange(-1, 3, 0.7)]
    tiles = [sheet((x, y, z), (0.35, 0, 0), (0, 0.35, 0)) for x, y in cells for z in (0, 1.75)]
    tiles += [sheet((x, 0.75, y + 0.5), (0.35, 0, 0), (0, 0, 0.35)) for x, y in cells]
    body = figure(velocity=(1.5, 1, 0), keep_speed=False)
    assert not bake(body, *tiles)
    assert after(body, 3) == about((4.5, 0.5, 0), 1e-3) and len(body.carom.last_bake.events()) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_figure_keeps_out_of_random_triangles(seed):
    last_for(3)
    random = np.random.default_rng(seed)
    middles = random.uniform((1.5, -2, 0), (6, 2, 2.2), (25, 1, 3))
    colliders = ground(), soup(middles + random.uniform(-0.5, 0.5, (25, 3, 3)))
    settings = {"face_path": True, "forward_axis": "Y", "step_height": 0.2, "use_gravity": seed != 3}
    body = figure((0, 0, 0.3 + 0.3 * seed), (2, 0.1, 0), (0.1 * (seed % 2), 0, 0.875), **settings)
    assert "kept out" not in bake(body, *colliders)
    assert capsule_stays_clear(body, colliders) and events_are_on_their_colliders(body)


@pytest.mark.parametrize("moves", [False, True])
@pytest.mark.parametrize(
    ("size", "z", "start"),
    [((1, 9, 0), 1.0, (-0.65, 0, 0)), ((9, 9, 0), 0.6, (0, 0, 0.6)), ((90, 90, 0), 0.875, (0, 0, 0.875))],
)
def test_a_face_through_its_waist_pushes_it_out(size, z, start, moves):
    last_for(1)
    body, top = figure(), sheet((0.1, 0, z), (size[0] / 2, 0, 0), (0, size[1] / 2, 0))
    colliders = ground(), gliding(top, (0, 0.1, 0)) if moves else top
    assert "pushed out" in bake(body, *colliders)
    assert after(body, 0) == about(start, 2e-3) and capsule_stays_clear(body, colliders, most=10)


@pytest.mark.parametrize("height", [1.2, 1.6])
def test_a_room_that_is_too_low_is_refused(height):
    assert "has no room" in refusal(figure(), ground(), ground(height))


def test_a_face_that_appears_through_its_waist_is_warned_of():
    last_for(2)
    body, top = figure(), tabletop(0, 5, (4, 4, 0.04))
    key(top, "location", {1: (0, 0, 5), 20: (0, 0, 0.9)}, "CONSTANT")
    assert 'cannot be kept out of "Table" at frame 20' in bake(body, ground(), top)


def hinged(part, at, angles):
    hinge = add("Hinge", location=at)
    part.parent = hinge
    key(hinge, "rotation_euler", dict(zip((1, 49), angles, strict=True)), "BEZIER")
    return part


def waving_rail():
    rail = tabletop(1.2, 1.1, (0.1, 6, 0.1))
    rail.shape_key_add()
    bent = rail.shape_key_add()
    for point in bent.data:
        point.co += type(point.co)((-15 - 4 * point.co.y, 0, 3 * point.co.y))
    bent.value = 0
    key(bent, "value", {1: 0, 49: 1})
    return rail


MOVERS = {
    "gliding": lambda: gliding(tabletop(1.5), (-1, 0, 0)),
    "door": lambda: hinged(block((0, -1, 1.1), (0.05, 2, 0.3)), (0.7, 1, 0), [(0, 0, 0), (0, 0, -1.2)]),
    "beam": lambda: hinged(block((0, 0, -2), (0.1, 4, 0.1)), (0, 0, 3), [(0, -0.7, 0), (0, 0.5, 0)]),
    "rolling bar": lambda: hinged(block((0, 0, 0), (0.1, 1.4, 0.1)), (0.8, 0, 1), [(0, 0, 0), (3, 0, 1.4)]),
    "deforming": waving_rail,
}


@pytest.mark.parametrize("kind", MOVERS)
@pytest.mark.parametrize("mode", ["SLIDE", "FOLLOW"])
def test_what_moves_at_its_chest_pushes_it(kind, mode):
    last_for(2)
    body = figure(velocity=(0.3, 0, 0), mode=mode, use_gravity=mode == "SLIDE", use_detours=False)
    if mode == "FOLLOW":
        key(body, "location", {1: (0, 0, 0), 49: (0.6, 0, 0)})
    colliders = ground(), MOVERS[kind]()
    warnings = bake(body, *colliders)
    assert "kept out" not in warnings and "crushed" not in warnings
    assert events_with(body, colliders[1]) and events_are_on_their_colliders(body)
    assert capsule_stays_clear(body, colliders)


def test_a_deck_that_tilts_and_then_rises_carries_it():
    last_for(3)
    body, deck = figure((1, 0, 0)), block((0, 0, -0.1), (8, 8, 0.2))
    key(deck, "rotation_euler", {1: (0, 0, 0), 25: (0, -0.2, 0)}, "BEZIER")
    key(deck, "delta_location", {30: (0, 0, 0), 73: (0, 0, 1)})
    assert not bake(body, deck)
    assert after(body, 3) - after(body, 1.1) == about((0, 0, 1), 5e-3) and capsule_stays_clear(body, [deck])


@pytest.mark.parametrize(("z", "thickness"), [(1.0, 0.02), (1.0, 5), (1.0, 0)])
@pytest.mark.parametrize("speed", [0, -1])
def test_it_enters_and_leaves_a_trigger_once(z, thickness, speed):
    last_for(3)
    body, zone = figure(velocity=(2, 0, 0)), tabletop(3, z, (2, 4, thickness))
    zone.carom_collider.response = "TRIGGER"
    bake(body, ground(), gliding(zone, (speed, 0, 0), 3) if speed else zone)
    events = events_with(body, zone)
    assert [event.frame for event in events] == about(1 + 24 * np.array((1.75, 4.25)) / (2 - speed), 0.02)
    assert [event.location[2] for event in events] == about([max(z - thickness / 2, 0.875)] * 2, 1e-3)


@pytest.mark.parametrize("kind", ["still", "gliding", "door", "beam"])
def test_a_stop_surface_catches_it_by_the_chest(kind):
    last_for(2)
    body, net = figure(velocity=(1, 0, 0)), tabletop(1.5) if kind == "still" else MOVERS[kind]()
    net.carom_collider.response = "STOP"
    warnings = bake(body, net, ground(-0.5 if kind == "beam" else 0))
    assert body.carom.last_bake.outcome == "CAUGHT" and events_are_on_their_colliders(body)
    assert "cannot be kept out" in warnings if kind == "beam" else not warnings and capsule_stays_clear(body, [net])


def test_it_walks_a_terrain_under_a_bumpy_roof():
    last_for(3)
    floor = terrain(5, 30, lambda x, y: 0.15 * math.sin(2 * x) * math.cos(y))
    roof = terrain(5, 30, lambda x, y: 1.95 + 0.25 * math.sin(3 * y + x))
    body = figure((-3.1, 1.55, 0.05), (2, -0.3, 0), face_path=True)
    bake(body, floor, roof)
    assert events_with(body, roof) and capsule_stays_clear(body, [floor, roof], most=60)


def test_too_many_sizes_of_capsule_are_refused_quickly():
    floor = terrain(50, 230, lambda x, y: 0)
    first, *others = (figure((x - 48, 0, 0), size=(0.5, 0.3, 1 + x / 100)) for x in range(96))
    assert "capsules of 96 sizes" in refusal(first, floor, *others)
