"""Fills the template with a certificate's facts."""

import base64
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style
from matplotlib.figure import Figure

from .. import plot
from .._checks import probability
from .._disk import replacing
from .._shares import at_least, at_most, confidence_level, counted
from .._typing import PathLike
from ..certificates import wording
from ..certificates.certificate import Certificate
from ..errors import InputError
from ..plot.canvas import SETTINGS_LOCK, rendered
from .layout import class_rows, confusion_matrix, darkest_doubt, shade, treemap

_LONGEST_NAME = 160
# Controls, halves of surrogate pairs, and the marks that would reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def write_report(
    certificate: Certificate,
    path: PathLike,
    *,
    inputs: Mapping[str, str] | None = None,
    max_error: float | None = None,
) -> None:
    """Write one HTML file that needs no network. It appears whole or not at all.

    Parameters
    ----------
    path
        A name that ends in .html or .htm.
    inputs
        Further lines for whoever repeats the run, from a title to a text: files and their
        digests, say, or the command.
    max_error
        The rate that was passed to `Certificate.trusted`, for the report to mark.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from cutbound import audit
    >>> certificate = audit(["a"] * 1000, {vertex: "a" for vertex in range(50)})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_report(certificate, path := pathlib.Path(folder, "report.html"))
    ...     "at most 5.9% of the 950 predicted labels" in path.read_text("utf-8")
    True
    """
    check_name(path)
    if max_error is not None:
        max_error = probability("max_error", max_error, closed=True)
    page = _page(certificate, dict(inputs or {}), max_error)
    with replacing(Path(path)) as draft:
        draft.write_bytes(page.encode())


def check_name(path: PathLike) -> None:
    """Refuse a name that `write_report` would. Call it before long work."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError("A report's name must end in .html or .htm.", file=path)


def _page(certificate: Certificate, inputs: dict[str, str], max_error: float | None) -> str:
    goal, is_reviewed = certificate.goal, certificate.is_reviewed
    facts = certificate.to_dict(clusters=not is_reviewed)
    has_curve = certificate.has_trusted_subsets and certificate.reason is None and not is_reviewed
    clusters = facts.get("clusters", [])
    return _template().render(
        facts=facts,
        goal=goal,
        is_reviewed=is_reviewed,
        progress=_picture(plot.progress, goal) if goal is not None and goal.history else None,
        level=confidence_level(certificate.delta),
        claim=wording.claim(certificate),
        basis=wording.basis(certificate),
        caveats=certificate.caveats,
        details=certificate.details,
        is_held_out=certificate.has_class_figures,
        classes=class_rows(facts),
        matrix=confusion_matrix(facts["confusion"]),
        curve=_picture(plot.trusted, certificate, max_error) if has_curve else None,
        max_error=max_error,
        trusted=certificate.trusted(max_error) if has_curve and max_error is not None else None,
        clusters=clusters,
        tiles=treemap([cluster["n_predicted"] for cluster in clusters]),
        darkest=darkest_doubt(clusters),
        inputs=inputs,
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        at_least=at_least,
        at_most=at_most,
        counted=counted,
        number="{:,}".format,
        printable=_printable,
        settings=_settings,
        shade=shade,
        shortened=_shortened,
    )
    return environment.get_template("report.html.jinja")


def _picture(draw: Callable[..., Figure], *arguments: Any) -> str:
    """A plot as a data URL. Neither the user's settings nor the date change its bytes."""
    with SETTINGS_LOCK, matplotlib.style.context("default"):
        figure = Figure(figsize=(7.6, 3.4), layout="constrained")
        draw(*arguments, ax=figure.add_subplot())
        picture = rendered(figure, "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(picture).decode()


def _settings(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


def _printable(value: Any) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(value))


def _shortened(value: Any) -> str:
    """A long name without its middle, as such names often differ at only one end."""
    text, half = str(value), _LONGEST_NAME // 2
    return _printable(text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[-half:]}")
