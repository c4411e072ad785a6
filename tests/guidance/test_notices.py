"""What a bake says of a shot that touches nothing, the cures that it offers, and its warnings' lines and frames."""

import bpy
import pytest

from support import internal
from support.build import bake, ball, block, choose, gliding, ground, key, scene, sheet, wall_at
from support.previewing import finished


def table():
    return sheet((0, 0, 0), (1, 0, 0), (0, 1, 0), "Table")


MISSES = {
    "no gravity over a wide floor": (lambda: (ball((0, 0, 2), (10, 0, 0)), ground()), "No gravity", "Use Gravity"),
    "no gravity over a table": (lambda: (ball((0, 0, 2), (10, 0, 0)), table()), "No gravity", "Drop It"),
    "over a floor that moves": (lambda: (ball((0, 0, 2)), gliding(ground(), (1, 0, 0))), "No gravity", "Drop It"),
    "too fast": (lambda: (ball((0, 0, 2), (10, 0, 0), mode="ROLL"), table()), "It flies past", "Drop It"),
    "too short": (lambda: (ball((0, 0, 0), (1, 0, 0)), wall_at(5)), "Its range ends", "Lengthen the Range"),
    "the wrong way": (
        lambda: (ball((0, 0, 0), (-3, 0, 0)), block((4, 0, 0), (1, 1, 1))),
        "It heads",
        "Aim at a Collider",
    ),
    "no speed": (lambda: (ball(), block((4, 0, 0), (1, 1, 1))), "It has no speed", "Aim at a Collider"),
    "no floor": (lambda: (ball((9, 0, 2), mode="ROLL"), table()), "Nothing is under", "Add a Floor"),
    "nothing at all": (lambda: (ball((0, 0, 2), (10, 0, 0)),), "It has no colliders", "Add a Floor"),
    "nothing selected": (lambda: (ball((0, 0, 2), mode="ROLL"), table())[:1], "It has no", "Collide with All Visible"),
}


def offer(body):
    notice = internal("operators.status").notices_of(body)[0]
    return notice.line, internal("scene.guidance.cures").cure_for(notice, body, bpy.context.view_layer).label


@pytest.mark.parametrize("name", MISSES)
def test_a_miss_is_explained_and_one_click_cures_it(name):
    make, reason, cure = MISSES[name]
    body, *colliders = make()
    bake(body, *colliders)
    line, label = offer(body)
    assert not body.carom.events() and line.startswith(reason) and label == cure
    assert bpy.ops.carom.cure() == {"FINISHED"}
    assert body.carom.events() and not body.carom.last_bake.notices()


def test_the_scenes_gravity_can_be_switched_on_from_its_warning():
    scene().use_gravity = False
    assert "switched off" in bake(body := ball((0, 0, 2), mode="ROLL"), ground())
    bpy.ops.carom.cure()
    assert body.carom.events() and not body.carom.last_bake.notices()


def test_the_preview_offers_the_cure_before_any_bake_and_the_cure_bakes_nothing():
    choose(body := ball((0, 0, 2), (3, 0, 0)), ground())
    finished()
    assert offer(body) == ("No gravity, so it misses", "Use Gravity")
    bpy.ops.carom.cure()
    assert not body.animation_data and finished().pictures[body.session_uid].impact_count


@pytest.mark.parametrize("settings", [{"mode": "ROLL"}, {"mode": "SLIDE", "use_gravity": True}, {}])
@pytest.mark.parametrize("speed", [0, 3])
def test_a_body_that_lies_on_something_has_touched_it(settings, speed):
    bake(body := ball((0, 0, 0.25), (speed, 0, 0), **settings), ground())
    assert not body.carom.events() and not body.carom.last_bake.notices()


def test_a_ball_that_rolls_off_the_table_gets_a_note_with_the_frame():
    bake(body := ball((0, 0, 0.25), (2, 0, 0), mode="ROLL", friction=0, rolling_resistance=0), table())
    assert [(n.line, n.frame) for n in body.carom.last_bake.notices()] == [
        ("Falls off the edge", pytest.approx(13, abs=0.1))
    ]


def test_a_miss_is_no_warning_so_a_strict_farm_goes_on():
    assert not bake(body := ball((0, 0, 2), (1, 0, 0)), ground())
    assert body.carom.last_bake.notes()[0].startswith('"Ball" touches nothing. Gravity is off')


def test_a_warning_has_a_short_line_and_leads_to_its_frame():
    press = block((0, 0, 2), (4, 4, 1))
    key(press, "location", {1: (0, 0, 2), 49: (0, 0, 0)})
    bake(body := ball((0, 0, 0.25), mode="ROLL"), press, ground())
    notice = body.carom.last_bake.notices()[0]
    assert notice.line == "Crushed" and notice.frame == pytest.approx(25, abs=0.1)
    bpy.ops.carom.go_to_frame(frame=notice.frame)
    assert scene().frame_current == round(notice.frame)


@pytest.mark.parametrize(
    ("scale", "system", "text"), [(1, "METRIC", "10 cm"), (0.01, "METRIC", "1 mm"), (1, "NONE", "0.1 units")]
)
def test_a_length_in_a_message_has_the_scenes_unit(scale, system, text):
    scene().unit_settings.system, scene().unit_settings.scale_length = system, scale
    assert bake(ball((0, 0, 0.15)), ground()).endswith(f"pushed out by {text}")


@pytest.mark.parametrize(("stretch", "frames"), [(100, [7, 19]), (200, [14, 38])])
def test_a_row_of_the_impact_list_goes_to_its_frame_and_follows_the_playhead(stretch, frames):
    scene().render.frame_map_new = stretch
    bake(ball((0, 0, 0), (4, 0, 0)), wall_at(-1.25), wall_at(1.25))
    manager = bpy.context.window_manager
    assert manager.carom_impact == -1
    for row, frame in enumerate(frames):
        manager.carom_impact = row
        assert (scene().frame_current, manager.carom_impact) == (frame, row)
    scene().frame_set(frames[0] + 3)
    assert manager.carom_impact == 0
