"""No import runs upward through the layers of docs/architecture.md, or hides behind a trick."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import cutbound as cb

PACKAGE = Path(cb.__file__).parent
PAGE = (Path(__file__).parents[1] / "docs/architecture.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| (`.*?) \|", PAGE.partition("## Layers")[2].partition("\n## ")[0], re.M)
LAYER_OF = {name: layer for layer, row in enumerate(ROWS) for name in re.findall(r"`(\w+)", row)}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
}
PUBLIC_NAME = r"(cb|cutbound)\.[A-Za-z]\w*"
# These methods are shortcuts to a function of a higher layer, which they call by its public name.
SHORTCUTS = {
    ("cutbound.certificates.certificate", "cutbound.report"),
    ("cutbound.graph.container", "cutbound.files.nodes"),
}


def nodes_of(module):
    return ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8")))


def source_of(module, node):
    """The module that a `from` statement imports from, or "" for any other node."""
    if not isinstance(node, ast.ImportFrom):
        return ""
    return resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])


def imports_of(module):
    """Every module of ours that it names, also inside a function or for type checkers alone."""
    for node in nodes_of(module):
        if isinstance(node, ast.Import):
            yield from (name.name for name in node.names if name.name.startswith("cutbound."))
        elif (source := source_of(module, node)).startswith("cutbound."):
            yield source
        elif source == "cutbound":
            yield from (home_of(name.name) for name in node.names if name.name[:2] != "__")
        elif isinstance(node, ast.Attribute) and re.fullmatch(PUBLIC_NAME, ast.unparse(node)):
            yield home_of(node.attr)


def home_of(name):
    member = getattr(cb, name, None)
    return getattr(member, "__module__", None) or f"cutbound.{name}"


def part_of(module):
    return module.split(".")[1]


def test_every_part_has_a_layer():
    assert {part_of(module) for module in MODULES} - {"__init__", "__main__"} <= set(LAYER_OF)


def test_no_import_runs_upward():
    uses = {(module, used) for module in MODULES for used in imports_of(module)}
    uses = {pair for pair in uses if part_of(pair[0]) in LAYER_OF}
    upward = {(a, b) for a, b in uses if LAYER_OF[part_of(b)] > LAYER_OF[part_of(a)]}
    assert upward == SHORTCUTS
    # Nor do two parts of one layer import each other.
    order = TopologicalSorter()
    for module, used in uses - SHORTCUTS:
        if part_of(module) != part_of(used):
            order.add(part_of(module), part_of(used))
    order.prepare()


@pytest.mark.parametrize(
    "trick",
    [r"sys\.modules\b.*(cutbound|__name__|__package__)", r"import_module\(f?[\"'](\.|cutbound)"],
)
def test_no_import_hides_behind_a_trick(trick):
    texts = {module: path.read_text(encoding="utf-8") for module, path in MODULES.items()}
    assert [module for module, text in texts.items() if re.search(trick, text)] == []


def test_the_command_line_calls_only_public_names():
    """It also shares the plumbing, such as the progress bar and whole files."""
    imported = {
        (module, source)
        for module in MODULES
        for node in nodes_of(module)
        if part_of(module) == "cli" and (source := source_of(module, node)).startswith("cutbound.")
    }
    allowed = LAYER_OF["errors"], LAYER_OF["cli"]
    inner = {pair for pair in imported if LAYER_OF[part_of(pair[1])] not in allowed}
    assert inner == set()
