"""cutbound sample"""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import cutbound as cb

from ..._disk import replacing, scratch_folder
from ..common_options import (
    Extended,
    add_classes,
    add_machine_labels,
    add_output,
    add_seed,
    new_command,
)
from ..inputs import graph_of
from ..label_inputs import machine_labels_of, sheet_of
from ..outputs import writing
from ..table_options import add_edges, add_table_options
from ..terminal import IF_IN_DOUBT, report, show, tell


def add_to(commands: Any) -> ArgumentParser:
    summary = "draw a sheet of random vertices to label"
    examples = (
        "edges.csv 500 -o sheet.xlsx --classes ok,bad",
        "edges.csv 200 --exclude sheet.xlsx -o more.xlsx",
    )
    command = new_command(commands, "sample", summary, *examples)
    add_edges(command)
    command.add_argument("count", type=int, help="the number of vertices to draw")
    add_output(command, "a new sheet")
    add_classes(command)
    command.add_argument(
        "--add-to", dest="labels", type=Extended, metavar="SHEET", help="append to this text sheet"
    )
    command.add_argument(
        "--exclude", action="append", metavar="FILE", help="leave out the vertices listed here"
    )
    add_machine_labels(command)
    add_seed(command, None)
    for name in "labels", "exclude":
        add_table_options(command, name)
    return command


def run(options: Namespace) -> None:
    from ..._random import recordable_seed  # which loads NumPy

    if options.output and options.labels:
        raise cb.InputError("Pass -o for a new sheet or --add-to for an old one, not both.")
    graph = graph_of(options)
    earlier, excluded = (sheet_of(options, name, graph) for name in ("labels", "exclude"))
    if earlier is not None and (any(earlier.campaign.tolist()) or (earlier.draws < 0).any()):
        raise cb.InputError(f"{options.labels} belongs to a campaign. Go on with cutbound next.")
    sheets = [each for each in (earlier, excluded) if each is not None]
    exclude = cb.Sheet.joined(sheets) if sheets else None
    seed = recordable_seed(options.seed)
    sheet = cb.draw_sheet(graph, options.count, exclude=exclude, rng=seed)
    keywords = {"classes": options.classes, "machine_labels": machine_labels_of(options, graph)}

    text = (
        f"Drew {len(sheet):,} vertices with the seed {seed}. Fill in the column label, and delete "
        f"no row. {IF_IN_DOUBT}"
    )
    if excluded is not None and (excluded.draws <= 0).any():
        text += (
            " This sample says nothing of the excluded vertices: pass their table as --known when "
            "you certify or audit."
        )
    if options.labels:
        encoding = options.labels_encoding or options.encoding
        cb.write_sheet(options.labels, sheet, graph, encoding=encoding, **keywords)
        tell(f"Wrote {options.labels}.")
    else:
        # A new sheet takes the place of an untouched one, to which write_sheet would add.
        with scratch_folder() as folder:
            file = folder / Path(options.output or "sheet.csv").name
            cb.write_sheet(file, sheet, graph, **keywords)
            if options.output:
                with writing(options.output) as path, replacing(Path(path)) as draft:
                    shutil.copyfile(file, draft)
            elif not options.json:
                show(file.read_bytes().decode().removesuffix("\n"))
                tell(text)
                return
    report(options, text, {"nodes": sheet.nodes.tolist(), "seed": seed})
