"""The panel's words: one for each idea, and each through Blender's translation calls."""

import ast
import re

import bpy

from support import internal
from support.build import bake, ball, choose, ground, primitive
from support.source import SOURCES, layer_of, place, tree_of

TRANSLATING = {"say", "caption", "phrase", "counted"}
# Outside the interface, a text in title case is the name of a socket or a data block.
SENTENCE, TITLE = r"[A-Za-z]{2} [a-z]", r"[A-Za-z]{2} [A-Za-z]"
# Names of data blocks, which scripts look for, the command's help, and a preset's code.
NO_MESSAGE = re.compile(r"Carom( \w+)*| to |1 at each impact.*|import bpy")


def settings():
    kinds = bpy.types.Object, bpy.types.Object, bpy.types.Scene
    groups = (
        kind.bl_rna.properties[name].fixed_type
        for kind, name in zip(kinds, ("carom", "carom_collider", "carom"), strict=True)
    )
    return [prop for group in groups for prop in group.properties if prop.identifier not in {"rna_type", "name"}]


def untranslated(node, words):
    """The texts of several words that go through no translation call."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Assign) and re.match("bl_|KINDS", ast.unparse(node.targets[0])):
        return
    if isinstance(node, ast.Call) and (ast.unparse(node.func) in TRANSLATING or "Property" in ast.unparse(node.func)):
        return
    text = node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
    if re.search(words, text) and not NO_MESSAGE.fullmatch(text):
        yield node
    for child in ast.iter_child_nodes(node):
        yield from untranslated(child, words)


def test_every_message_and_label_goes_through_a_translation_call():
    paths = [path for path in SOURCES if layer_of(path) != "physics" and path.name != "command_options.py"]
    found = [
        f"{place(path, node)} {node.value}"
        for path in paths
        for node in untranslated(tree_of(path), TITLE if layer_of(path) == "ui" else SENTENCE)
    ]
    assert not found, "\n".join(found)


def test_a_text_to_translate_is_whole_and_has_all_its_fields():
    calls = [(path, node) for path in SOURCES for node in ast.walk(tree_of(path)) if isinstance(node, ast.Call)]
    for path, call in ((path, call) for path, call in calls if ast.unparse(call.func) in ("say", "caption")):
        text, given = call.args[0], {keyword.arg for keyword in call.keywords}
        assert not isinstance(text, ast.JoinedStr), place(path, call)
        if isinstance(text, ast.Constant) and None not in given:
            assert set(re.findall(r"\{(\w+)", text.value)) == given, place(path, call)


def test_settings_operators_and_panels_are_in_our_own_context():
    classes = [getattr(bpy.types, name) for name in dir(bpy.types) if re.match("CAROM_[OPM]T_", name)]
    contexts = {cls.bl_translation_context for cls in classes}
    assert len(classes) > 40 and contexts | {prop.translation_context for prop in settings()} == {"Carom"}


def test_one_word_stands_for_one_idea_and_frames_are_named_as_a_unit():
    labels = {prop.identifier: prop.name for prop in settings()}
    assert labels["bounciness"] == labels["restitution"] == labels["bounce"].removesuffix(" (×)")
    assert not [name for name in labels.values() if re.search(r"Restitution|Bounce\b", name)]
    ticks = [prop.name for prop in settings() if prop.type == "BOOLEAN" and not prop.is_array]
    assert len(set(ticks)) == len(ticks) and {name for name in ticks if " " not in name} == {"Body", "Lock"}
    assert all("(frames)" in name for key, name in labels.items() if key.endswith(("_length", "_lifetime")))


def test_the_panel_tells_a_body_a_collider_and_a_plain_object_apart():
    def role(obj):
        choose(obj)
        bpy.context.view_layer.update()
        return internal("ui.panels.roles").role_of(bpy.context).name

    body, floor, other = ball((0, 0, 1)), ground(), primitive("cube")
    assert role(floor) == "PLAIN"
    bake(body, floor)
    assert [role(obj) for obj in (body, floor, other)] == ["BODY", "COLLIDER", "PLAIN"]
    other.select_set(False)
    assert internal("ui.panels.roles").role_of(bpy.context).name == "NONE"
