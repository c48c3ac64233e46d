"""cutbound sample"""

from argparse import Namespace
from pathlib import Path
from typing import Any

from ... import Sheet, draw_sheet, write_sheet, write_table
from ..._disk import descriptor_of
from ..._random import recordable_seed
from ...errors import InputError
from ...files.sheets import is_blank_sheet
from ...files.writers import as_csv
from ..common_options import Extended, add_output, add_seed, new_command
from ..inputs import graph_of, sheet_of
from ..table_options import add_edges, add_table_options
from ..terminal import report, show, tell


def add_to(commands: Any) -> None:
    summary = "draw a sheet of random vertices to label"
    examples = "edges.csv 500 -o sheet.csv", "edges.csv 200 --add-to sheet.csv"
    command = new_command(commands, "sample", summary, *examples)
    add_edges(command)
    command.add_argument("count", type=int, help="how many")
    add_output(command, "a new sheet")
    command.add_argument(
        "--add-to", dest="labels", type=Extended, metavar="SHEET", help="add a batch to this sheet"
    )
    command.add_argument(
        "--exclude", action="append", metavar="FILE", help="leave out the vertices listed here"
    )
    add_seed(command, None)
    for name in "labels", "exclude":
        add_table_options(command, name)


def run(options: Namespace) -> None:
    if options.output and options.labels:
        raise InputError("Pass -o for a new sheet or --add-to for an old one, not both.")
    graph, path = graph_of(options), Path(options.output or "")
    if path.is_file() and descriptor_of(path) is None and not is_blank_sheet(path, graph):
        raise InputError(f"{path} is not a blank sheet, and this would erase it. Name a new file.")
    earlier, excluded = (sheet_of(options, name, graph) for name in ("labels", "exclude"))
    if earlier is not None and any(earlier.campaign.tolist()):
        raise InputError(f"{options.labels} is a campaign's sheet. Add to it with cutbound next.")
    exclude = Sheet.joined(each for each in (earlier, excluded) if each is not None)
    seed = recordable_seed(options.seed)
    sheet = draw_sheet(graph, options.count, exclude=exclude, rng=seed)

    if options.labels:
        encoding = options.labels_encoding or options.encoding
        write_sheet(options.labels, sheet, graph, encoding=encoding)
    elif options.output:
        write_table(options.output, sheet.to_columns(graph))
    text = (
        f"Drew {len(sheet):,} vertices with the seed {seed}. Fill in the label column. Leave a "
        "row blank if you can't tell, and delete none."
    )
    if excluded is not None and (excluded.draws <= 0).any():
        text += (
            " This sample says nothing of the excluded vertices: pass their table as --known when "
            "you certify or audit."
        )
    if options.output or options.labels or options.json:
        report(options, text, {"nodes": sheet.nodes.tolist(), "seed": seed})
    else:
        show(as_csv(sheet.to_columns(graph)).removesuffix("\n"))
        tell(text)
