"""The add-on's own files, to be read and not run."""

import ast
import tomllib
from functools import cache

import checkout

LAYERS = ["physics", "scene", "operators", "ui"]
_PHYSICS = (
    "core fields geometry queries kinematic response modes rolling event_loop "
    "stepped islands heap hulls fit solid_contacts solids multibody detours path_repair sight goals aim track"
)
_SCENE = (
    "base properties animation probe pace inputs shapes fields sight simulate keys sound outputs "
    "colouring staleness revision baking aim preview guidance presets emit fill music track export headless"
)
#: Each may import only those before it.
PACKAGES = [
    *(f"physics/{name}" for name in _PHYSICS.split()),
    *(f"scene/{name}" for name in _SCENE.split()),
    *(
        "scene",
        "operators",
        "operators/aiming",
        "operators/headless",
        "operators/heaps",
        "operators/music",
        "operators/timing",
        "ui/viewport",
        "ui/panels",
        "ui/panels/music",
        "ui",
    ),
]
SOURCES = sorted(path for layer in LAYERS for path in (checkout.ROOT / layer).rglob("*.py"))
MANIFEST = tomllib.loads((checkout.ROOT / "blender_manifest.toml").read_text())


@cache
def tree_of(path):
    return ast.parse(path.read_text(encoding="utf-8"))


def place(path, node):
    return f"{path.relative_to(checkout.ROOT).as_posix()}:{node.lineno}"


def layer_of(path):
    return path.relative_to(checkout.ROOT).parts[0]


def package_of(path):
    return path.parent.relative_to(checkout.ROOT).as_posix()


def own_imports(path):
    """The add-on's files that this one imports, inside functions and for type checking too."""
    for node in ast.walk(tree_of(path)):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                places = (source / f"{alias.name}.py", source / alias.name / "__init__.py")
                yield next(p for p in (*places, source.with_suffix(".py"), source / "__init__.py") if p.exists())
