"""The settings as a whole: each is explained, and keeps what files store of it."""

import checkout
from support import internal


def all_settings():
    groups = (
        internal("scene.properties.settings").BodySettings,
        internal("scene.properties.collider_settings").ColliderSettings,
    )
    groups += (internal("scene.properties.scene_settings").SceneSettings,)
    return [prop for group in groups for prop in group.bl_rna.properties]


def test_every_setting_has_a_tooltip_and_a_line_in_the_manual():
    manual = (checkout.ROOT / "docs/reference/settings.md").read_text(encoding="utf-8")
    for prop in all_settings():
        if not prop.is_hidden and prop.identifier not in {
            "rna_type",
            "name",
            "last_bake",
            "emission",
            "colouring",
            "active_pin",
            "nudges_json",
            "slow_motion_json",
        }:
            assert prop.description and f"`{prop.identifier}`" in manual, prop.identifier


def test_enums_keep_the_numbers_that_files_store():
    properties = [*all_settings(), internal("scene.properties.record").BakeRecord.bl_rna.properties["outcome"]]
    properties += internal("scene.properties.pin_settings").Pin.bl_rna.properties
    assert {p.identifier: {i.identifier: i.value for i in p.enum_items} for p in properties if p.type == "ENUM"} == {
        "mode": {"REFLECT": 0, "SLIDE": 1, "ROLL": 2, "FOLLOW": 3},
        "fill_by": {"LEVEL": 0, "COUNT": 1},
        "picture_projection": {"AUTO": 0, "FRONT": 1, "SIDE": 2, "TOP": 3, "CAMERA": 4},
        "track_space": {"AUTO": 0, "FLAT": 1, "SPACE": 2},
        "tune_source": {"MIDI": 0, "MARKERS": 1},
        "tune_sound": {"IMPACTS": 0, "RECORDING": 1, "NONE": 2},
        "shape": {"AUTO": 0, "SPHERE": 1, "CAPSULE": 2, "MESH": 3},
        "joint": {"FREE": 0, "HINGE": 1, "SLIDER": 2},
        "joint_axis": {"X": 0, "Y": 1, "Z": 2},
        "side_up": {"ANY": 0, "X": 1, "Y": 2, "Z": 3, "NEGATIVE_X": 4, "NEGATIVE_Y": 5, "NEGATIVE_Z": 6},
        "throw_by": {"ARC": 0, "TIME": 1},
        "throw_missing": {"OCTAVE": 0, "NEAREST": 1},
        "picture_fit": {"FIT": 0, "CROP": 1, "STRETCH": 2},
        "detail": {"RENDER": 0, "VIEWPORT": 1},
        "inertia": {"SOLID": 0, "HOLLOW": 1, "CUSTOM": 2},
        "response": {"SOLID": 0, "STOP": 1, "TRIGGER": 2},
        "outcome": {"FINISHED": 0, "AT_REST": 1, "STOPPED": 2, "STUCK": 3, "CAUGHT": 4, "CRUSHED": 5},
        "direction_space": {"WORLD": 0, "LOCAL": 1},
        "normals": {"FACE": 0, "SMOOTH": 1},
        "collider_source": {"SELECTED": 0, "COLLECTION": 1, "VISIBLE": 2},
        "key_mode": {"EXACT": 0, "FRAMES": 1},
        "forward_axis": {"X": 0, "Y": 1, "Z": 2, "NEGATIVE_X": 3, "NEGATIVE_Y": 4, "NEGATIVE_Z": 5},
        "up_axis": {"X": 0, "Y": 1, "Z": 2},
        "kind": {"PASS": 0, "IMPACT": 1, "STRIKE": 2, "REST": 3, "HOLD": 4},
    }
