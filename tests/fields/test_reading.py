"""Which fields are found, and how their animation is read."""

import math

import bpy
import numpy as np
import pytest

from support.build import add, bake, ball, collection, curves, ground, key, polygons, primitive, refusal, scene
from support.fields import breeze, environment, field, knots, read, rigid_path
from support.playback import frames_shown, matrix_on, scene_dump

STILL = (0.0, 0.0, 0.0)


def push(forces, frame, place=STILL):
    return np.array(forces.force_at(place, STILL, (frame - 1) / 24)[0])


def knot_frames(forces):
    return [round(1 + 24 * time, 6) for time in knots(forces)]


def _in_layer(obj, **flags):
    layer = bpy.context.view_layer.layer_collection.children[collection("Fields", obj).name]
    for name, value in flags.items():
        setattr(layer, name, value)


def _weights():
    bpy.ops.rigidbody.world_add()
    return scene().rigidbody_world.effector_weights


def _instanced(obj):
    add("Instance", instance_type="COLLECTION", instance_collection=collection("Fields", obj, linked=False))


SET_UPS = {
    "plain": lambda obj: None,
    "eye shut": lambda obj: obj.hide_set(True),
    "not rendered": lambda obj: setattr(obj, "hide_render", True),
    "disabled": lambda obj: setattr(obj, "hide_viewport", True),
    "collection's eye shut": lambda obj: _in_layer(obj, hide_viewport=True),
    "collection excluded": lambda obj: _in_layer(obj, exclude=True),
    "collection disabled": lambda obj: setattr(collection("Fields", obj), "hide_viewport", True),
    "instanced": _instanced,
    "no location": lambda obj: setattr(obj.field, "apply_to_location", False),
    "weighted": lambda obj: [setattr(weights, name, 0.5) for weights in [_weights()] for name in ("all", "wind")],
    "weight of 0": lambda obj: setattr(_weights(), "wind", 0),
    "not in the effector collection": lambda obj: setattr(_weights(), "collection", collection("None")),
    "in the effector collection": lambda obj: setattr(_weights(), "collection", collection("Fields", obj)),
    "in an unlinked one": lambda obj: setattr(_weights(), "collection", collection("Fields", obj, linked=False)),
    "another frame rate": lambda obj: setattr(scene().render, "fps", 48),
    "mirrored": lambda obj: setattr(obj, "scale", (2, 3, -4)),
}


@pytest.mark.parametrize("set_up", SET_UPS)
def test_a_field_acts_where_it_acts_on_a_rigid_body(set_up):
    scene().use_gravity, scene().frame_end = False, 13
    SET_UPS[set_up](breeze())
    forces, seconds = environment(), 12 / scene().render.fps
    ours = push(forces, 1) if forces else np.zeros(3)
    assert ours * seconds**2 / 2 == pytest.approx(rigid_path(STILL)[-1], rel=0.01, abs=1e-6)


def test_where_nothing_acts_there_is_no_exposure_and_no_frame_is_visited():
    bodies = [ball(mode=mode, use_gravity=True) for mode in ("REFLECT", "ROLL", "SLIDE")]
    field("FORCE", strength=0), field("TEXTURE")
    with frames_shown() as frames:
        assert [shot.body.exposure for shot in read(*bodies)] == [None] * 3
        breeze()
        assert not any(shot.is_timed for shot in read(*bodies))
    assert frames == []


def test_the_response_is_the_weight_over_the_mass_and_walkers_feel_only_gravity():
    breeze()
    bodies = [
        ball(mass=4, field_weight=2),
        ball(field_weight=0),
        ball(mode="SLIDE", use_gravity=True),
        ball(mode="ROLL"),
    ]
    assert [s.body.exposure and s.body.exposure[1:] for s in read(*bodies)] == [(False, 0.5), None, None, (True, 1)]
    key(scene(), "gravity", {1: (0, 0, -1), 9: (0, 0, -5)})
    shots = read(*bodies)
    assert [s.body.exposure and s.body.exposure[1:] for s in shots] == [(False, 0.5), None, (True, 0), (True, 1)]
    assert shots[3].is_timed and shots[3].body.mode.gravity == (0, 0, -1)


def test_a_linear_ramp_is_two_knots():
    key(breeze().field, "strength", {5: 0, 29.5: 49})
    forces = environment()
    assert knot_frames(forces) == [5, 29.5]
    assert [push(forces, frame)[0] * 24 for frame in (-9, 5, 17.3, 99)] == pytest.approx([0, 0, 24.6, 49], abs=1e-4)
    assert [forces.still_until(time) for time in (0, 0.5, 1.5)] == [4 / 24, 0.5, math.inf]


@pytest.mark.parametrize("frame", [10, 10.3])
@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("strength", (24, 0)),
        ("apply_to_location", (True, False)),
        ("type", ("WIND", "NONE")),
        ("hide_viewport", (0, 1)),
    ],
)
def test_a_jump_is_exactly_on_its_key(path, values, frame):
    wind = breeze()
    key(wind if path == "hide_viewport" else wind.field, path, {1: values[0], frame: values[1]}, "CONSTANT")
    scene().frame_set(30)
    before, forces = scene_dump(), environment()
    assert knot_frames(forces) == [round(frame, 6)]
    assert [push(forces, frame + gap)[0] for gap in (-1e-5, 1e-5)] == pytest.approx([1, 0])
    assert scene_dump() == before


def test_gravity_is_keyed_driven_and_switched():
    scene().driver_add("gravity", 0).driver.expression = "sin(frame / 3)"
    key(scene(), "use_gravity", {1: False, 7: True}, "CONSTANT")
    forces = environment()
    for frame in np.linspace(1, 49, 101):
        wanted = np.multiply((math.sin(frame / 3), 0, -9.81), frame >= 7)
        assert forces.gravity_at((frame - 1) / 24) == pytest.approx(wanted, abs=2e-3)
    assert "gravity" not in bake(ball(use_gravity=True))


def test_easing_a_turning_parent_and_a_driver_are_followed_with_few_knots():
    wind, arm = breeze(), add("Arm")
    wind.parent = arm
    key(arm, "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 2)}, "BEZIER")
    wind.field.driver_add("strength").driver.expression = "24 + frame"
    forces = environment()
    assert len(knots(forces)) < 24
    for frame in np.linspace(1, 49, 37):
        assert push(forces, frame) == pytest.approx(matrix_on(wind, frame)[:3, 2] * (1 + frame / 24), abs=1e-3)


def test_a_field_that_spins_about_its_own_axis_stands_still():
    key(field("VORTEX"), "rotation_euler", {1: (0, 0, 0), 49: (0, 0, 9)})
    assert knots(environment()) == []


def test_a_mesh_field_moves_and_turns_with_its_object():
    source = field("FORCE", on=polygons([(1, 0, 0)], np.zeros((0, 3))), shape="POINTS", strength=24)
    key(source, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, math.pi / 2)})
    assert push(environment(), 25, (0.0, 1.0, 2.0)) == pytest.approx((0, 0, 1), abs=1e-4)


def test_a_small_field_that_sweeps_past_has_a_knot_while_it_is_there():
    key(field("FORCE", use_max_distance=True, distance_max=0.3), "location", {1: (-20, 0.1, 0), 49: (21, 0.1, 0)})
    forces = environment()
    assert any(push(forces, frame).any() for frame in knot_frames(forces))


def test_a_frame_handler_may_change_a_field():
    wind = breeze()

    def gust(shown, *_):
        wind.field.strength = 24 * (shown.frame_current >= 9)

    bpy.app.handlers.frame_change_pre.append(gust)
    try:
        forces = environment()
    finally:
        bpy.app.handlers.frame_change_pre.remove(gust)
    assert knot_frames(forces) == [9]


def test_a_noise_modifier_is_followed():
    wind = breeze()
    key(wind.field, "strength", {1: 24})
    (curve,) = curves(wind)
    curve.modifiers.new("NOISE").strength = 24
    forces, frames = environment(), np.linspace(1, 49, 333)
    assert [push(forces, f)[0] * 24 for f in frames] == pytest.approx([*map(curve.evaluate, frames)], abs=0.1)


def test_a_field_that_moves_with_a_body_acts_only_in_a_later_bake():
    carrier, other, wind = ball((0, 5, 0), (1, 0, 0)), ball(), breeze()
    wind.parent, floor = carrier, ground(-9)
    assert [shot.body.exposure for shot in read(carrier, other)] == [None, None]
    assert '"Wind" is left out, since it moves with "Ball"' in bake(other, carrier, floor)
    assert not carrier.carom.last_bake.warnings()
    assert read(other)[0].body.exposure


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("TEXTURE", "Texture"),
        ("CHARGE", "Charge"),
        ("LENNARDJ", "Lennard-Jones"),
        ("BOID", "Boid"),
        ("FLUID", "Fluid"),
    ],
)
def test_a_kind_that_is_left_out_is_named(kind, words):
    source, floor = field(kind), ground(-9)
    warning = bake(ball(), floor)
    assert words in warning and f'"{source.name}"' in warning
    assert bake(ball(field_weight=0), floor) == bake(ball(mode="SLIDE"), floor) == ""


def test_options_that_are_left_out_are_named():
    shot, floor = ball(), ground(-9)
    breeze(use_absorption=True)
    assert bake(shot, floor) == ""
    floor.modifiers.new("Collision", "COLLISION")
    floor.collision.absorption = 0.5
    _instanced(field("FORCE"))
    cube = primitive("cube")
    cube.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings.force_field_1.type = "FORCE"
    key(field("FORCE", on=primitive("plane"), shape="SURFACE"), "scale", {1: (1, 1, 1), 9: (2, 2, 2)})
    warnings = bake(shot, floor)
    for words in ('Absorption of "Wind"', 'instanced fields of "Instance"', 'particle fields of "Cube"', "the shape"):
        assert words in warnings


@pytest.mark.parametrize("spoilt", ["strength", "location", "gravity"])
def test_what_is_not_a_number_is_refused(spoilt):
    wind, shot = breeze(), ball(use_gravity=True)
    if spoilt == "gravity":
        key(scene(), "use_gravity", {1: False, 9: True}, "CONSTANT")
        scene().gravity.x = math.nan
    else:
        setattr(*((wind.field, spoilt, math.nan) if spoilt == "strength" else (wind, spoilt, (math.nan, 0, 0))))
    message = refusal(shot)
    assert ("gravity" if spoilt == "gravity" else '"Wind"') in message and "not a number" in message
    assert not curves(shot)


def test_a_selected_field_without_faces_is_no_collider():
    shot, floor = ball(), ground(-9)
    points = field("FORCE", on=polygons([(1, 0, 0)], np.zeros((0, 3))), shape="POINTS")
    curve = field("FORCE", on=add("Curve", bpy.data.curves.new("Curve", "CURVE")))
    curve.data.dimensions = "3D"
    assert bake(shot, floor, breeze(), points, curve) == ""
    assert [obj for _, obj in shot.carom.remembered()] == [floor]
