"""Where a campaign stands, in words and as a table for a notebook."""

from html import escape

from .._shares import counted
from ..certificates.wording import html_table
from .ledger import Ledger
from .record import CHECK, GUIDED, RANDOM, REVIEW

_PURPOSES = {
    RANDOM: "a random sample to learn from",
    GUIDED: "chosen by the learner",
    CHECK: "a random check of the frozen labels",
    REVIEW: "what is left to review",
}


def status_lines(ledger: Ledger) -> list[str]:
    plan, batches = ledger.record.plan, ledger.record.batches
    goal = "" if plan.target is None else f"Goal: {plan.target.wanted}. "
    budget = "" if plan.budget is None else f"Budget: {plan.budget:,} labels. "
    lines = [f"{goal}{budget}The seed is {plan.seed}."]
    if not batches:
        return [*lines, "No batch has been drawn yet."]
    rows, latest, n_pending = ledger.all_rows, batches[-1], len(ledger.pending)
    progress = "" if n_pending == len(latest.nodes) else f" Still waiting: {n_pending:,}."
    lines.append(
        f"Batch {len(batches)}{'' if plan.target else f' of {plan.batches}'} has "
        f"{counted(len(latest.nodes), 'row')}, {_PURPOSES[latest.kind]}.{progress}"
    )
    if n_back := ledger.n_spent - n_pending:
        n_corrected = sum(map(ledger.n_corrected, batches))
        outcome = f", and corrected {n_corrected:,} of cutbound's labels" if n_corrected else ""
        if plan.min_recall is not None:
            outcome = f", and {counted(ledger.n_found, 'member is', 'members are')} confirmed"
        lines.append(f"Reviewers have looked at {counted(n_back, 'row')}{outcome}.")
    if len(rows.skipped):
        lines.append(f"Skipped rows count against the result: {len(rows.skipped):,} so far.")
    if plan.target is not None and n_pending and (n_to_come := ledger.n_to_come) is not None:
        rounded = max(int(float(f"{n_to_come:.2g}")), n_pending)
        labels_are = counted(rounded, "label is", "labels are")
        lines.append(f"Estimate: about {labels_are} still to come, with this batch.")
        if latest.kind != REVIEW:
            lines[-1] += " Until the check is back, that can be off by a factor of two or more."
    if plan.target is None and latest.error is not None:
        lines.append(f"Estimate, not a bound: roughly {latest.error:.0%} of the labels are wrong.")
    return lines


def status_page(ledger: Ledger) -> str:
    table = [["Batch", "Purpose", "Rows", "Waiting", "Corrected"]]
    for number, batch in enumerate(ledger.record.batches, 1):
        counts = len(batch.nodes), batch.answers.count(None), ledger.n_corrected(batch)
        table.append([str(number), _PURPOSES[batch.kind], *(f"{each:,}" for each in counts)])
    return f"<p>{'<br>'.join(map(escape, status_lines(ledger)))}</p>{html_table(table)}"
