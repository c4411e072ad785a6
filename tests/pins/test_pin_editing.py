"""Making, dragging, removing, copying and saving pins."""

import bpy
import numpy as np
import pytest

from support import internal
from support.build import add, bake, block, choose, duplicate, ground, last_for, scene
from support.pinning import bouncer, direct, impact_frames, meets_its_pins, pin, solution_of
from support.playback import about, key_dump


def pinned(count=5):
    last_for(5)
    floor, body = ground(), bouncer(restitution=0.85)
    bake(body, floor)
    scene().frame_set(round(impact_frames(body)[count - 1]) + 2)
    assert bpy.ops.carom.pin_impacts() == {"FINISHED"}
    return body, floor


def drag_of(body, number):
    context = bpy.context
    selection = internal("operators.common").selection_in(context)
    return internal("scene.aim.pin_drag").PinDrag(context.scene, context.view_layer, selection, body, number)


def test_one_button_pins_all_up_to_the_playhead_and_changes_no_path():
    body, floor = pinned(3)
    keys = key_dump(body)
    assert [each.frame for each in body.carom.pins] == about(impact_frames(body)[:3])
    direct(body, floor)
    assert key_dump(body) == keys and meets_its_pins(body)
    scene().frame_set(round(impact_frames(body)[3]))
    bpy.ops.carom.pin_impacts()
    assert len(body.carom.pins) == 4
    with pytest.raises(RuntimeError, match="no impact to pin"):
        bpy.ops.carom.pin_impacts()


def test_a_new_pin_is_where_the_body_is_and_in_its_place_in_time():
    body, floor = pinned(3)
    scene().frame_set(25)
    bpy.ops.carom.add_pin(kind="PASS")
    assert body.carom.active_pin == 1 and body.carom.pins[1].frame == 25
    bake(body, floor)
    assert meets_its_pins(body) and not body.carom.last_bake.warnings()


def test_a_new_pin_takes_the_selected_object_that_suits_it():
    floor, body, cup, hand = ground(), bouncer(), block((3, 0, 0), 1), add("Hand")
    cup.carom_collider.response = "TRIGGER"
    choose(body, floor, cup, hand)
    for kind in ("HOLD", "STRIKE", "REST"):
        bpy.ops.carom.add_pin(kind=kind)
    assert [each.target for each in body.carom.pins] == [hand, None, cup]


def test_removing_a_pin_removes_only_an_empty_that_was_made_for_it():
    body, _ = pinned(2)
    pin(body, "PASS", own := add("Own"))
    shared = body.carom.pins[1].target
    pin(bouncer((9, 9, 9)), "PASS", shared)
    choose(body)
    bpy.ops.carom.remove_pin(every=True)
    assert not body.carom.pins and {obj for obj in bpy.data.objects if "Pin" in obj.name or obj == own} == {own, shared}


def test_pins_change_places():
    body, _ = pinned(2)
    first = body.carom.pins[0].target
    assert bpy.ops.carom.move_pin(step=1) == {"CANCELLED"} and bpy.ops.carom.move_pin(step=-1) == {"FINISHED"}
    assert body.carom.pins[1].target == first and body.carom.active_pin == 0


def test_the_other_pins_hold_while_one_is_dragged_in_space_and_in_time():
    body, floor = pinned()
    dragging, start = drag_of(body, 2), np.array(body.carom.pins[2].target.location)
    for share in (0.5, 1):
        assert dragging.move(tuple(start + share * np.array((0.05, 0.2, 0))), dragging.pin.frame + 0.25)
    bake(body, floor)
    assert meets_its_pins(body) and body.carom.pins[2].target.location[:] == about(start + np.array((0.05, 0.2, 0)))


def test_a_drag_out_of_reach_keeps_the_path_and_can_be_taken_back():
    body, _ = pinned()
    dragging, (x, y, z), before = drag_of(body, 2), body.carom.pins[2].target.location, solution_of(body)
    assert dragging.move((x, y + 0.1, z), dragging.pin.frame)
    reached = solution_of(body)
    assert not dragging.move((x, y + 9, z), dragging.pin.frame) and solution_of(body) == reached
    dragging.cancel()
    assert solution_of(body) == before and dragging.pin.target.location[:] == (x, y, z)


@pytest.mark.parametrize(("free", "expected"), [((1.0, 1.0, 1.0), (0.9, 0.3, 0.1)), ((1.0, 0.0, 1.0), (0.9, 0.3, 0.1))])
def test_a_dragged_bounce_lies_one_radius_from_the_surfaces(free, expected):
    physics = internal("physics")
    points = np.array([(-9.0, -9, 0), (1, -9, 0), (1, 9, 0), (-9, 9, 0), (1, -9, 5), (1, 9, 5)])
    world = physics.World([physics.Surface("Corner", points, np.array([(0, 1, 2), (0, 2, 3), (1, 4, 5), (1, 5, 2)]))])
    entry = physics.Entry("Ball", physics.Body((0, 0, 1), (0, 0, 0), 0.1, free=free), world, [], 0, 1)
    on_a_surface = internal("scene.aim.pin_drag").on_a_surface
    assert on_a_surface(entry, (0.97, 0.3, 0.05), 0) == about(expected) and on_a_surface(
        entry, (-3, 0, 0.7), 0
    ) == about((-3, 0, 0.1))


def test_pins_and_their_solution_are_saved_and_duplicated_but_not_copied_or_emitted(tmp_path):
    body, floor = pinned(3)
    body.carom.pins[2].target.location.y = 0.2
    direct(body, floor)
    name, solution, other = body.name, solution_of(body), bouncer((0, 5, 2))
    choose(body, other)
    bpy.ops.carom.copy_settings()
    assert not other.carom.pins and solution_of(duplicate(body)) == solution
    choose(body)
    body.carom.emit_count = 2
    known = set(bpy.data.objects)
    bpy.ops.carom.emit()
    assert [(len(obj.carom.pins), obj.carom.nudges_json) for obj in set(bpy.data.objects) - known] == [(0, "")] * 2
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "pins.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "pins.blend"))
    assert solution_of(bpy.data.objects[name]) == solution


def test_a_drag_meets_the_colliders_that_it_moves_with_the_target_where_they_are():
    last_for(3)
    body, pad = bouncer(velocity=(1, 0, 0)), block((0, 0, -0.22), (1, 1, 0.2))
    pad.parent = pin(body, "IMPACT", (1, 0, 0.12), 16).target
    direct(body, pad)
    drag = drag_of(body, 0)
    assert drag.move((1.1, 0, 0.12), 16) and drag.move((2.5, 0, 0.5), 16)
    bake(body, pad)
    assert meets_its_pins(body)
