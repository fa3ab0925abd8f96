"""Which package may import which. Imports inside functions and for type checking count too."""

import ast
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = {"spa_core": ROOT / "spa_core", "spa_lab": ROOT / "app"}
# Lowest first. Each imports only those before it.
ENGINE_LAYERS = [
    *("units", "arrays", "errors", "blas", "thresholds", "times", "threads", "mixture"),
    *("recording", "instrument", "trace", "protocol", "display", "synthetic", "curves", "readers"),
    *(
        "fitting",
        "work",
        "checks",
        "energy",
        "population",
        "kinetics",
        "folding",
        "warm_up",
        "__init__",
    ),
]
APP_LAYERS = [
    *("__init__", "blas", "project", "project_file", "analysis", "content", "render", "export"),
    *("demos", "session", "ui", "views", "server", "batch", "cli", "notebook"),
]
DISPLAY_LIBRARIES = {"panel", "panel_material_ui", "param", "bokeh", "holoviews", "matplotlib"}
PUBLIC_MODULES = {"spa_core.units", "spa_core.arrays"}


def imports(package):
    """Pairs of dotted names: a module of the package, and something that it imports."""
    for path in sorted(FOLDERS[package].rglob("*.py")):
        module = ".".join([package, *path.relative_to(FOLDERS[package]).with_suffix("").parts])
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                source = resolve_name(relative, module.rpartition(".")[0])
                yield from ((module, f"{source}.{alias.name}") for alias in node.names)


def layer(name, layers):
    """A name taken from the top of a package belongs to its `__init__`."""
    first = [*name.split("."), ""][1]
    return first if first in layers else "__init__"


def upward_imports(package, layers):
    present = {path.stem for path in FOLDERS[package].glob("*.py")}
    present |= {path.parent.name for path in FOLDERS[package].glob("*/__init__.py")}
    assert present == set(layers), "Give each package and module its place among the layers."
    return [
        f"{module} imports {name}"
        for module, name in imports(package)
        if name.split(".")[0] == package
        and layers.index(layer(name, layers)) > layers.index(layer(module, layers))
    ]


def is_public(name):
    source, _, last = name.rpartition(".")
    if name == "spa_core" or {name, source} & PUBLIC_MODULES:
        return True
    return source.count(".") <= 1 and last in getattr(import_module(source), "__all__", ())


def test_the_engines_packages_import_only_lower_ones():
    assert upward_imports("spa_core", ENGINE_LAYERS) == []


def test_the_apps_packages_import_only_lower_ones():
    assert upward_imports("spa_lab", APP_LAYERS) == []


def test_only_the_renderers_and_the_page_know_a_display_library():
    users = {
        layer(module, APP_LAYERS)
        for module, name in imports("spa_lab")
        if name.split(".")[0] in DISPLAY_LIBRARIES - {"param"}
    }
    assert users == {"render", "ui", "views", "server", "notebook"}


def test_the_engine_imports_neither_the_app_nor_a_display_library():
    used = {name.split(".")[0] for _, name in imports("spa_core")}
    assert "numpy" in used
    assert used & {"spa_lab", *DISPLAY_LIBRARIES} == set()


@pytest.mark.parametrize(
    ("importers", "imported"),
    [
        ({"synthetic"}, {"recording", "instrument", "curves", "fitting", "thresholds"}),
        ({"curves", "readers", "fitting", "work"}, {"synthetic"}),
    ],
)
def test_the_simulator_shares_no_code_with_the_fit(importers, imported):
    assert [
        f"{module} imports {name}"
        for module, name in imports("spa_core")
        if name.startswith("spa_core.")
        and layer(module, ENGINE_LAYERS) in importers
        and layer(name, ENGINE_LAYERS) in imported
    ] == []


def test_the_app_uses_only_the_engines_public_names():
    assert [
        f"{module} imports {name}"
        for module, name in imports("spa_lab")
        if name.split(".")[0] == "spa_core" and not is_public(name)
    ] == []
