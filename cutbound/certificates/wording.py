"""A certificate in plain words."""

from html import escape
from typing import TYPE_CHECKING, Any

from .._shares import at_least, at_most, confidence_level, counted
from ..graph.ids import reading_order
from .evidence import Evidence
from .goals import goal_lines
from .tail import count

if TYPE_CHECKING:
    from .certificate import Certificate

_CLASSES_SHOWN = 12
_LONGEST_NAME = 40
_TITLES = ["Class", "Reviewed", "Predicted", "Precision at least", "Recall at least", "Members"]


def as_text(certificate: "Certificate", class_rows: dict[Any, dict[str, Any]]) -> str:
    table, notes = _class_table(certificate, class_rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in table
    ]
    return "\n".join([*_opening(certificate), *lines, *notes])


def as_html(certificate: "Certificate", class_rows: dict[Any, dict[str, Any]]) -> str:
    """The certificate's text as HTML for a notebook, which supplies the style."""
    table, notes = _class_table(certificate, class_rows)
    first, *rest = map(escape, _opening(certificate))
    # Without these classes, a notebook would typeset a name such as $x$ as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{first}</b></p>'
        f"<p>{'<br>'.join(rest)}</p>{html_table(table)}"
        f"<p><small>{'<br>'.join(map(escape, notes))}</small></p></div>"
    )


def html_table(table: list[list[str]]) -> str:
    """The rows of cells as HTML. The first row has the titles."""

    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row(cells, "td") for cells in table[1:])
    return f"<table><thead>{row(table[0], 'th')}</thead><tbody>{body}</tbody></table>"


def _opening(certificate: "Certificate") -> list[str]:
    """The lines above the table of classes: the goal, if there is one, and then the bound."""
    goal, reason = certificate.goal, certificate.reason
    stated = claim(certificate) if reason is None else f"{claim(certificate)} {reason}"
    if goal is None:
        lines = [stated, basis(certificate)]
    elif certificate.is_reviewed:
        lines = [*goal_lines(goal)]
    elif reason is not None:
        # Mending the cause will save most of the review, so it comes first.
        proved, _ = goal_lines(goal)
        lines = [stated, basis(certificate), proved]
    else:
        as_they_stand = f"As the labels stand, with {_bound(certificate)}"
        lines = [*goal_lines(goal), as_they_stand, basis(certificate)]
    return [*lines, *certificate.caveats]


def claim(certificate: "Certificate") -> str:
    """The bound in one sentence, or that there is none."""
    if certificate.reason is not None:
        return f"No bound holds for the {counted(certificate.n_unlabeled, 'predicted label')}."
    return f"With {_bound(certificate)}"


def _bound(certificate: "Certificate") -> str:
    labels = f"the {counted(certificate.n_unlabeled, 'predicted label')}"
    proviso = ", if the predictions were made without the audited labels"
    return (
        f"{confidence_level(certificate.delta)} confidence, at most "
        f"{at_most(certificate.bound)} of {labels} are wrong"
        f"{proviso if certificate.method == 'audit' else ''}."
    )


def basis(certificate: "Certificate") -> str:
    """The method and the counts behind the bound, in one sentence."""
    method, details = certificate.method, certificate.details
    verb = "missed or skipped" if (certificate.skipped & certificate.checked).any() else "missed"
    missed = f"{verb} {certificate.errors:,} of {certificate.n_checked:,}"
    if method == "tree":
        fact = f"switched class at {counted(details['switches'], 'cluster')}, and {missed} labels"
    elif method == "cut":
        fact = f"cut a weight of {details['cut']:,.6g}, and {missed} labels"
    elif method == "audit":
        fact = f"the predictions {missed} labels"
    else:
        fact = f"trained on {counted(details['n_training'], 'label')}, and {missed} others"
        if details.get("n_focus"):
            fact += f"; {details['n_focus']:,} more check the focus class"
    return f"Method: {method}; {fact}."


def caveats(certificate: "Certificate", rival: Any, is_ranked: bool) -> list[str]:
    """The warnings beside a bound. `rival` is a class that would have done as well for everyone."""
    lines = []
    if n_later := certificate.details.get("n_later"):
        added = counted(n_later, "vertex that was added", "vertices that were added")
        lines.append(f"Nothing is proved of the {added} after the freeze.")
    if certificate.is_reviewed:
        return lines
    if rival is not None:
        lines.append(
            f"One class for everyone, {rival!r}, would have done as well on the check, so the "
            "bound does not show that these labels find any other class."
        )
    if certificate.n_skipped:
        advice = "" if is_ranked else " Delete any blank rows that were never drawn."
        lines.append(f"Skipped rows count as errors: {certificate.n_skipped:,} in all.{advice}")
    if certificate.disagreements:
        vertices = counted(
            certificate.disagreements, "vertex, which counts", "vertices, which count"
        )
        lines.append(f"The labels differ from those checked at {vertices} as wrong.")
    if unreached := count(~certificate.reached):
        lines.append(f"No path leads to a training label from {unreached:,} of the vertices.")
    return lines


def _assumptions(certificate: "Certificate") -> str:
    if certificate.is_reviewed:
        return (
            "Assumes: the reviewers' answers are correct, and were given without the predictions."
        )
    is_anytime = certificate.details.get("anytime")
    which = "checking" if certificate.method == "campaign" else f"{certificate.n_labeled:,}"
    return (
        f"Assumes: the {which} labels are correct, on vertices drawn uniformly at random, "
        f"{'at any number of looks' if is_anytime else 'and this is the only look'}."
    )


def why_nothing_holds(evidence: Evidence, disagreements: int, n_unlabeled: int) -> str:
    """The `reason` of a certificate whose bound is 1, where its method gave none."""
    n_checked, n_skipped = len(evidence.checked), len(evidence.checked.skipped)
    if evidence.max_errors < n_unlabeled:
        return (
            f"They differ from the certified labeling at {disagreements:,} vertices. Audit them on "
            "fresh labels instead."
        )
    if not n_checked:
        return "No random label was left to check them with. Draw and label more vertices."
    if evidence.errors == n_checked > 5 and 2 * n_skipped < n_checked:
        return f"All {n_checked:,} labels checked were missed. Are the classes spelt alike?"
    return (
        f"With {evidence.errors:,} of {n_checked:,} checked labels missed"
        f"{' or skipped' if n_skipped else ''}, all the rest could be wrong. Label more vertices."
    )


def _class_table(
    certificate: "Certificate", row_of: dict[Any, dict[str, Any]]
) -> tuple[list[list[str]], list[str]]:
    """The cells under their titles, and the notes that follow them."""
    names = reading_order(row_of)
    if (goal := certificate.goal) is not None and len(names) > _CLASSES_SHOWN:
        names.sort(key=lambda name: str(name) != str(goal.focus))  # so that it is shown
    table = [_cells(name, row_of[name]) for name in names[:_CLASSES_SHOWN]]
    table.insert(0, _TITLES[: len(table[0])])
    notes = []
    if len(names) > _CLASSES_SHOWN:
        notes.append(f"Not shown: {counted(len(names) - _CLASSES_SHOWN, 'class', 'classes')}.")
    if len(table[0]) == len(_TITLES):
        level = confidence_level(certificate.delta)
        notes.append(f"Each class's figures hold with {level} confidence, for the unreviewed rows.")
    return table, [*notes, _assumptions(certificate)]


def _cells(name: Any, row: dict[str, Any]) -> list[str]:
    shown = repr(name)
    cells = [
        shown if len(shown) <= _LONGEST_NAME else f"{shown[:_LONGEST_NAME]}...",
        f"{row['n_given']:,}",
        f"{row['n_predicted']:,}",
    ]
    if "precision" in row:
        members = f"{row['count_low']:,} to {row['count_high']:,}"
        cells += [at_least(row["precision"]), at_least(row["recall"]), members]
    return cells
