"""Colliders that glow when they are struck."""

import math

import bpy
import pytest

from support.build import bake, ball, block, clear, last_for, refusal, wall_at
from support.playback import about, frame_of, key_dump, show


def glow_of(collider, frame):
    """As it is rendered."""
    show(frame)
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.is_instance and instance.parent.original.parent == collider:
            return instance.object.data.attributes["carom_flash"].data[0].value
    return 0


def flashing(collider, **settings):
    for name, value in dict(settings, use_flash=True, flash_length=4).items():
        setattr(collider.carom_collider, name, value)
    return collider


def test_a_collider_glows_at_the_impacts_of_every_bake_and_clear_takes_each_back():
    last_for(3)
    wall, early, late = flashing(wall_at(2.25)), ball(velocity=(2, 0, 0)), ball((0, 2, 0), (1, 0, 0))
    before = {*bpy.data.objects, *bpy.data.meshes, *bpy.data.actions}
    bake(early, wall)
    bake(late, wall)
    assert [glow_of(wall, frame) for frame in (24, 25, 26, 30, 49, 51)] == about([0, 1, 0.75, 0, 1, 0.5], 1e-3)
    clear(early)
    assert [glow_of(wall, frame) for frame in (26, 51)] == about([0, 0.5], 1e-3)
    clear(late)
    assert {*bpy.data.objects, *bpy.data.meshes, *bpy.data.actions} == before
    assert not bpy.data.node_groups and not bpy.data.materials


def test_the_glow_is_no_collider_and_goes_when_it_is_switched_off():
    wall, body = flashing(wall_at(2.25)), ball(velocity=(2, 0, 0), collider_source="VISIBLE")
    bake(body)
    keys = key_dump(body)
    assert not bake(body) and key_dump(body) == keys and len(wall.children) == 1
    wall.carom_collider.use_flash = False
    bake(body)
    assert not wall.children


def test_a_trigger_glows_as_it_is_entered():
    gate, body = flashing(block((1.75, 0, 0), (1, 1, 1)), response="TRIGGER"), ball(velocity=(1, 0, 0))
    bake(body, gate)
    assert [glow_of(gate, frame_of(seconds) + 1) for seconds in (1, 2.5)] == about([0.75, 0], 1e-3)


@pytest.mark.parametrize("name", ["kick", "flash_strength"])
def test_a_kick_or_flash_that_is_not_a_number_is_refused(name):
    assert '"Wall" has a Kick or Flash' in refusal(ball(velocity=(1, 0, 0)), flashing(wall_at(1), **{name: math.nan}))
