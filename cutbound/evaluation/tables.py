"""A suite's summary as the tables of a paper: means and standard errors by graph and share."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .settings import Row, Setting, conditions, grouped, percentage, series_names


class Quantity(NamedTuple):
    key: str
    title: str
    meaning: str


_SPENT = Quantity("labeled", "Labelled", "rows that reviewers labelled (%)")
_HELD = Quantity("held", "Goal held", "trials in which the goal truly held")
_QUANTITIES = {
    "share": [
        Quantity("error", "Error", "true error on the unlabelled vertices (%)"),
        Quantity("bound", "Bound", "certified bound on the error (%)"),
    ],
    "online": [
        Quantity("error", "Mistakes", "mistakes of the online predictions (%)"),
        Quantity("bound", "Bound", "bound on the mistakes (%)"),
    ],
    "max_error": [_SPENT, Quantity("error", "Error", "true error of the whole table (%)"), _HELD],
    "min_recall": [_SPENT, Quantity("recall", "Recall", "true recall (%)"), _HELD],
}
_LEVEL_TITLES = {"share": "Labelled", "max_error": "Error goal", "min_recall": "Recall goal"}
_ROWS_PER_PAGE = 32
_NOTHING = "–"  # noqa: RUF001


class Table(NamedTuple):
    """Plain text throughout. The first `n_names` columns name a row, and the rest hold figures."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    n_names: int


def tables_of(summary: list[Row], delta: float) -> Iterator[Table]:
    """One series gets a column for each quantity. Several get a table for each quantity."""
    lines = {Setting.of(line): line for line in summary}
    for kind, settings in grouped(lines, lambda setting: setting.kind).items():
        names, quantities = series_names(settings), _QUANTITIES[kind]
        series = list(dict.fromkeys(names.values()))
        grid: dict[tuple[str, ...], dict[str, Row]] = {}
        graphs = list(dict.fromkeys(setting.graph for setting in settings))
        for setting in sorted(settings, key=lambda s: (graphs.index(s.graph), s.level or 0)):
            grid.setdefault(_row_name(setting), {})[names[setting]] = lines[setting]
        heading = ["Graph"] if kind == "online" else ["Graph", _LEVEL_TITLES[kind]]
        if len(series) == 1:
            layouts = [{each.title: (series[0], each) for each in quantities}]
        else:
            layouts = [{name: (name, each) for name in series} for each in quantities]
        for columns in layouts:
            rows = [
                [*name, *(_cell(cells.get(own), each.key) for own, each in columns.values())]
                for name, cells in grid.items()
            ]
            shown = list(dict.fromkeys(each for _, each in columns.values()))
            caption = _caption(shown, series, [lines[setting] for setting in settings], delta)
            yield Table(caption, [*heading, *columns], rows, len(heading))


def _row_name(setting: Setting) -> tuple[str, ...]:
    if setting.level is None:
        return (setting.graph,)
    of_class = "" if setting.focus is None else f" of {setting.focus}"
    return setting.graph, percentage(setting.level) + of_class


def _cell(line: Row | None, key: str) -> str:
    if line is None or line["mean_bound" if key == "bound" else "mean_error"] is None:
        return _NOTHING
    if key == "held":
        return f"{line['held']:,} of {line['trials'] - line['crashed']:,}"
    if key == "recall":
        mean, spread = 1 - line["mean_error"], line["se_error"]
    else:
        mean, spread = line[f"mean_{key}"], line[f"se_{key}"]
    return f"{100 * mean:.2f}" + ("" if spread is None else f" ± {100 * spread:.2f}")


def _caption(shown: list[Quantity], series: list[str], lines: list[Row], delta: float) -> str:
    *others, last = (f"the {each.meaning}" for each in shown)
    subject = f"{', '.join(others)} and {last}" if others else last
    sentences = [
        f"T{subject[1:]}" + (f", for the learner {series[0]}." if len(series) == 1 else ".")
    ]
    counts = [line["trials"] - line["crashed"] for line in lines]
    if max(counts) > 1 and shown != [_HELD]:
        sentences.append("Figures are means ± standard errors.")
    sentences.append(conditions(lines, delta))
    bounded = sum(n for n, line in zip(counts, lines, strict=True) if line["failure_high"])
    if bounded and any(each.key == "bound" for each in shown):
        failures = sum(line["failures"] for line in lines)
        sentences.append(
            f"The bound may fail with chance δ, and failed in {failures:,} of {bounded:,} trials."
        )
    if crashed := sum(line["crashed"] for line in lines):
        sentences.append(f"Trials that crashed, {crashed:,} in all, are left out.")
    return " ".join(sentences)


def _named_once(rows: list[list[str]]) -> Iterator[tuple[bool, list[str]]]:
    """Each row, with whether it opens a graph's rows. Only those keep the graph's name."""
    for place, (graph, *cells) in enumerate(rows):
        opens = not place or graph != rows[place - 1][0]
        yield opens, [graph if opens else "", *cells]


# What Markdown could take for markup, mathematics, an emoji or a link. GitHub's tables included.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//|[\w+-]+:)|(?<=www)\.", re.IGNORECASE)


def as_markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text)

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |"

    rule = "|---" * table.n_names + "|--:" * (len(table.header) - table.n_names) + "|"
    body = [line(cells) for _, cells in _named_once(table.rows)]
    return "\n".join([escaped(table.caption), "", line(table.header), rule, *body]) + "\n"


_LATEX_SPELLINGS = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    # After the end of a row, a bare [ or * would be read as an option. Hyphens would join.
    | {letter: f"{{{letter}}}" for letter in "[*-"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        "±": r"$\pm$",
        "δ": r"$\delta$",
        _NOTHING: "--",
    }
)


def as_latex(table: Table) -> str:
    """A table that would not fit on a page is continued in another, between two graphs."""
    pages: list[list[list[str]]] = [[]]
    for rows in grouped(table.rows, lambda row: row[0]).values():
        if pages[-1] and len(pages[-1]) + len(rows) > _ROWS_PER_PAGE:
            pages.append([])
        pages[-1] += rows
    captions = [table.caption] + [f"Continued. {table.caption}"] * (len(pages) - 1)
    parts = zip(captions, pages, strict=True)
    return "\n".join(_latex_page(table._replace(caption=each, rows=rows)) for each, rows in parts)


def _latex_page(table: Table) -> str:
    def line(cells: list[str]) -> str:
        return "    " + " & ".join(cell.translate(_LATEX_SPELLINGS) for cell in cells) + r" \\"

    body: list[str] = []
    has_groups = len({row[0] for row in table.rows}) < len(table.rows)
    for opens, cells in _named_once(table.rows):
        if opens and body and has_groups:
            body.append(r"    \addlinespace")
        body.append(line(cells))
    alignment = "l" * table.n_names + "r" * (len(table.header) - table.n_names)
    lines = [
        r"\begin{table}",
        r"  \centering",
        rf"  \caption{{{table.caption.translate(_LATEX_SPELLINGS)}}}",
        r"  \smallskip",
        r"  % This needs the package booktabs. With graphicx, a wide table shrinks to fit.",
        r"  \providecommand{\resizebox}[3]{#3}",
        r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"  \begin{{tabular}}{{{alignment}}}",
        r"    \toprule",
        line(table.header),
        r"    \midrule",
        *body,
        r"    \bottomrule",
        r"  \end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
