"""The layers, and what Blender's extension platform forbids, as far as the source shows it."""

import ast
import re
import sys
from collections import Counter
from graphlib import TopologicalSorter

import checkout
from support.source import PACKAGES, SOURCES, layer_of, own_imports, package_of, place, tree_of

BLENDERS_OWN = {"aud", "bpy", "bmesh", "bpy_extras", "blf", "bl_ui", "bl_operators", "gpu", "gpu_extras"}
IN_THE_ZIP = {"mido"}
THREADS = {"threading", "_thread", "concurrent", "multiprocessing", "asyncio", "subprocess"}
NETWORK = {"socket", "socketserver", "ssl", "http", "urllib", "ftplib", "smtplib", "xmlrpc", "webbrowser"}
FOREIGN_CODE = {"ctypes", "pickle", "runpy", "site", "ensurepip"}
STANDARD = sys.stdlib_module_names - THREADS - NETWORK - FOREIGN_CODE
FORBIDDEN = {"bl_info", "eval", "exec", "compile", "__import__", "sys.path", "os.system", "os.popen", "marshal.loads"}
SHIPPED = [checkout.ROOT / "__init__.py", *SOURCES, *(checkout.ROOT / "presets").rglob("*.py")]


def outside_imports(path):
    """The first name of each absolute import."""
    for node in ast.walk(tree_of(path)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def rank_of(path):
    """A layer's `__init__.py` gathers its packages, so it comes after them all."""
    if path == checkout.ROOT / layer_of(path) / "__init__.py":
        return max(number for number, package in enumerate(PACKAGES) if package.startswith(layer_of(path))) + 0.5
    return PACKAGES.index(package_of(path))


def test_imports_run_one_way_between_packages():
    backwards = [(path, other) for path in SOURCES for other in own_imports(path) if rank_of(other) > rank_of(path)]
    assert backwards == []


def test_its_own_modules_are_imported_relatively_and_all_others_come_with_blender_or_the_zip():
    for path in SHIPPED:
        bundled = (
            STANDARD | {"mathutils", "numpy"} | (set() if layer_of(path) == "physics" else IN_THE_ZIP | BLENDERS_OWN)
        )
        assert set(outside_imports(path)) <= bundled, path


def test_it_has_no_bl_info_runs_no_text_as_code_and_leaves_the_import_path_alone():
    found = [
        place(path, node)
        for path in SHIPPED
        for node in ast.walk(tree_of(path))
        if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) in FORBIDDEN
    ]
    assert found == []


def test_no_tolerance_is_written_into_a_function():
    found = [
        place(path, node)
        for path in SOURCES
        if layer_of(path) != "ui"
        for function in ast.walk(tree_of(path))
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.Constant) and isinstance(node.value, float) and 0 < node.value < 0.05
    ]
    assert found == []


def test_every_module_says_its_job_in_its_first_line():
    for path in SOURCES:
        assert (ast.get_docstring(tree_of(path)) or "").partition("\n")[0].endswith("."), path


def test_no_folder_holds_more_than_20_modules():
    counts = Counter(path.parent for path in (*SOURCES, *(checkout.ROOT / "tests").rglob("*.py")))
    assert {folder: count for folder, count in counts.items() if count > 20} == {}


def test_a_package_within_a_layer_only_says_its_job():
    markers = [path for path in SOURCES if path.name == "__init__.py" and "/" in package_of(path)]
    assert markers and all(len(tree_of(path).body) == 1 for path in markers)


def number_constants(path):
    """The module's assignments of numbers to upper-case names."""
    for node in tree_of(path).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).isupper():
            values = node.value.elts if isinstance(node.targets[0], ast.Tuple) and hasattr(node.value, "elts") else []
            if any(map(is_number, values or [node.value])):
                yield node


def is_number(node):
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).startswith("math.")
    if isinstance(node, ast.UnaryOp | ast.BinOp):
        return any(is_number(part) for part in ast.iter_child_nodes(node))
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def test_each_constant_has_its_own_line_under_a_comment():
    found = [
        place(path, node)
        for path in SOURCES
        for lines in [path.read_text(encoding="utf-8").splitlines()]
        for node in number_constants(path)
        if isinstance(node.targets[0], ast.Tuple) or not lines[node.lineno - 2].startswith("#")
    ]
    assert not found, " ".join(found)


def test_no_function_is_longer_than_a_screen():
    found = [
        place(path, node)
        for path in SOURCES
        for node in ast.walk(tree_of(path))
        if isinstance(node, ast.FunctionDef) and node.end_lineno - node.lineno >= 60
    ]
    assert not found, " ".join(found)


def test_no_module_imports_itself_by_way_of_others():
    TopologicalSorter({path: set(own_imports(path)) for path in SOURCES}).prepare()
    assert any(package_of(path) != package_of(other) for path in SOURCES for other in own_imports(path))


def test_the_engines_never_ask_which_mode_a_body_has():
    found = [
        place(path, node)
        for path in SOURCES
        for node in ast.walk(tree_of(path))
        if isinstance(node, ast.Call) and re.match(r"isinstance\(.*\b(Reflect|Slide|Roll|Follow)\b", ast.unparse(node))
    ]
    assert found == []


def test_no_two_public_classes_share_a_name():
    classes = (node.name for path in SOURCES for node in tree_of(path).body if isinstance(node, ast.ClassDef))
    assert [name for name, count in Counter(classes).items() if count > 1 and not name.startswith("_")] == []
