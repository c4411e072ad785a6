"""Events as CSV and JSON."""

import csv
import json

import bpy
import pytest

from support.build import add, bake, ball, block, choose
from support.outputs import LANDINGS, SPEEDS, bouncer
from support.playback import about


def exported(path, **options):
    assert bpy.ops.carom.export_events(filepath=str(path), **options) == {"FINISHED"}
    with path.open(encoding="utf-8-sig", newline="") as file:
        return (
            json.load(file) if options.get("format", path.suffix[1:].upper()) == "JSON" else list(csv.DictReader(file))
        )


def test_both_formats_hold_all_events_in_time_order(tmp_path):
    (body, floor), other, zone = bouncer(), ball((0, 5, 3), (1, 0, 0)), block((1.25, 5, 3), 0.5)
    zone.carom_collider.response = "TRIGGER"
    bake(body, floor, other, zone)
    rows, stored = exported(tmp_path / "events.csv"), exported(tmp_path / "events.json")
    assert (
        [row["kind"] for row in rows]
        == [e["kind"] for e in stored["events"]]
        == ["IMPACT", "ENTER", "IMPACT", "IMPACT"]
    )
    impacts = [row for row in rows if row["body"] == "Ball"]
    expected = {
        "frame": LANDINGS,
        "time": LANDINGS / 24,
        "speed": SPEEDS,
        "x": (LANDINGS - 1) / 24,
        "normal_z": [1] * 3,
    }
    for name, values in expected.items():
        assert [float(row[name]) for row in impacts] == about(values)
    first = stored["events"][0]
    assert (stored["fps"], first["other"], first["normal"]) == (24, "Ground", [0, 0, 1])
    assert first["location"] == about((0.5, 0, 0)) and exported(tmp_path / "events.txt", format="JSON") == stored


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *(
            (name, f"'{name}")
            for name in ("=1+1", "+A1", "-2", "@SUM(A1)", " =1", "\t=1", "007", "1/2", "TRUE", "Mar 3")
        ),
        *((name, name) for name in ('a,"b"', "two\nlines", "Bälle.001", "球", "Marble.001", "_a")),
    ],
)
def test_names_stay_text(name, cell, tmp_path):
    body, floor = bouncer()
    floor.name = name
    bake(body, floor)
    floor.name, body.name = "Floor", name
    assert {(row["body"], row["other"]) for row in exported(tmp_path / "a.csv")} == {(cell, cell)}
    assert {(e["body"], e["other"]) for e in exported(tmp_path / "a.json")["events"]} == {(name, name)}


def test_a_refusal_leaves_the_folder_as_it_was(tmp_path):
    body, floor = bouncer()
    bake(body, floor)
    (tmp_path / "taken.csv").mkdir()
    for path, reason in (("gone/a.csv", "cannot be written"), ("taken.csv", "cannot be written"), ("", "no file")):
        with pytest.raises(RuntimeError, match=reason):
            bpy.ops.carom.export_events(filepath=path and str(tmp_path / path))
    choose(add("Empty"))
    with pytest.raises(RuntimeError, match="bake them"):
        bpy.ops.carom.export_events(filepath=str(tmp_path / "a.csv"))
    assert [path.name for path in tmp_path.iterdir()] == ["taken.csv"]
