"""The arguments of `blender --command carom`. Users' scripts depend on these flags."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from ...scene.export.export import FORMATS
from ...scene.headless.blend_input import absolute

_PROGRAM = "blender [FILE] --command carom"
_ABOUT_BAKE = (
    "Bake the bodies of a .blend file, and save it. What is selected in the file plays no part. "
    "Options that take a NAME take exactly one; repeat them for more."
)
_ABOUT_EXITS = "Exit status: 0 done, 1 failed, 2 bad arguments, 130 or 143 interrupted."
_NAMES = {
    "--object": ("objects", "bake this body (default: every body in the scene)"),
    "--collection": ("collections", "bake the bodies in this collection and its children"),
    "--collider": ("colliders", "collide with this object, in place of each body's own colliders"),
    "--collider-collection": ("collider_collections", "the same for all in this collection and its children"),
}
_PLACES = {
    "--scene": "the scene to bake (default: the active one)",
    "--view-layer": "the view layer that says what is visible (default: the active one, or the scene's first)",
}
_VALUES = ("--frame-start", "--frame-end", "--output", "--export", "--report")
_SWITCHES = {
    "--overwrite": "allow saving over the input file; without --output, do so",
    "--dry-run": "bake and report, but save and export nothing",
    "--strict": "fail, and save nothing, if there is any warning",
}


class UsageError(Exception):
    """The arguments make no sense."""


class _Parser(argparse.ArgumentParser):
    """A parser that raises `UsageError` in place of exiting, and takes no abbreviated flags."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


class _Name(argparse.Action):
    """Stores a name, or adds it to the option's list."""

    def __call__(self, parser: Any, options: argparse.Namespace, value: Any, flag: str | None = None) -> None:
        name = "--" if value == [] else value  # Python 3.11 drops this one, even from --object=--
        setattr(options, self.dest, [*getattr(options, self.dest), name] if flag in _NAMES else name)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Returns the options. Raises `UsageError` for bad arguments, and `SystemExit` once it has printed the help."""
    parser = _Parser(prog=_PROGRAM, description="Carom bakes ricochets, slides and rolls as keyframes.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    summary = "bake a file's bodies; `bake --help` lists the options"
    _add_bake_options(commands.add_parser("bake", help=summary, description=_ABOUT_BAKE, epilog=_ABOUT_EXITS))
    options = parser.parse_args(_with_names_attached(arguments))
    if not (options.output or options.overwrite or options.exports or options.dry_run):
        raise UsageError("there is nowhere to save: give --export FILE, --output FILE, --overwrite or --dry-run")
    if None not in (options.frame_start, options.frame_end) and options.frame_end <= options.frame_start:
        raise UsageError("--frame-end must be after --frame-start")
    return options


def report_path(arguments: Sequence[str]) -> Path | None:
    """Returns the path after `--report`, or None.

    It is found whatever else is wrong with the arguments, so that the report can say what.
    """
    parser = _Parser(add_help=False)
    parser.add_argument("--report", type=_json_file)
    try:
        path: Path | None = parser.parse_known_args(_with_names_attached(arguments))[0].report
    except UsageError:
        return None
    return path


def _add_bake_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", type=absolute, metavar="FILE", help="the file, unless Blender has it open")
    choice = parser.add_argument_group("what to bake")
    for flag, (name, about) in _NAMES.items():
        choice.add_argument(flag, dest=name, action=_Name, default=[], metavar="NAME", help=about)
    for flag, about in _PLACES.items():
        choice.add_argument(flag, action=_Name, metavar="NAME", help=about)
    choice.add_argument("--frame-start", type=int, metavar="FRAME", help="launch here (default: each body's own)")
    choice.add_argument("--frame-end", type=int, metavar="FRAME", help="bake up to here (default: each body's own)")
    results = parser.add_argument_group("what to write")
    results.add_argument("--output", type=_blend_file, metavar="FILE.blend", help="save to this file")
    about = "export the baked scene, as .glb or .fbx; repeat it for both"
    results.add_argument(
        "--export", dest="exports", action="append", default=[], type=_model_file, metavar="FILE", help=about
    )
    results.add_argument("--report", type=_json_file, metavar="FILE.json", help="write a report, on failure too")
    for flag, about in _SWITCHES.items():
        results.add_argument(flag, action="store_true", help=about)


def _with_names_attached(arguments: Sequence[str]) -> list[str]:
    """Writes `--object NAME` as `--object=NAME`, the form in which argparse takes a name that starts with a dash."""
    naming = {*_NAMES, *_PLACES}
    flags = {*naming, *_VALUES, *_SWITCHES, "-h", "--help"}
    words: list[str] = []
    for argument in arguments:
        if words and words[-1] in naming and argument.partition("=")[0] not in flags:
            words[-1] += f"={argument}"
        else:
            words.append(argument)
    return words


def _blend_file(typed: str) -> Path:
    return _file_ending_in(typed, ".blend")


def _json_file(typed: str) -> Path:
    return _file_ending_in(typed, ".json")


def _model_file(typed: str) -> Path:
    return _file_ending_in(typed, *(known.suffix for known in FORMATS.values()))


def _file_ending_in(typed: str, *suffixes: str) -> Path:
    """Returns a typed path as an absolute one, and rejects it unless it has one of the suffixes.

    So a slip cannot put the report in the place of a shot, or a shot in the place of a texture.
    """
    if not typed.lower().endswith(suffixes):
        raise argparse.ArgumentTypeError(f'"{typed}" must end in ' + " or ".join(suffixes))
    return absolute(typed)
