"""Sphinx's settings. Build the manual with `sphinx-build -W docs site`."""

import dataclasses

import cutbound

project = "cutbound"
release = cutbound.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

# Anchors as a plain Markdown viewer makes them, so that one link serves both.
myst_heading_anchors = 3
default_role = "code"
autodoc_default_options = {"members": True}
autodoc_typehints = "none"
napoleon_custom_sections = [("Attributes", "params_style")]  # which lets names share an entry
napoleon_use_param = False  # which would repeat a shared description under each name
napoleon_use_rtype = False

html_theme = "pydata_sphinx_theme"
html_title = f"cutbound {release}"
html_show_copyright = False
html_show_sourcelink = False
# The manual is short, so the sidebar lists all its pages, and the top bar none.
templates_path = ["templates"]
html_sidebars = {"**": ["pages.html"]}
html_theme_options = {"navbar_center": []}


def hide_private_constructors(app, what, name, member, options, signature, result):
    """A result with private fields comes only from the library."""
    fields = dataclasses.fields(member) if dataclasses.is_dataclass(member) else ()
    if any(field.name.startswith("_") and field.name in (signature or "") for field in fields):
        return "", None


def setup(app):
    app.connect("autodoc-process-signature", hide_private_constructors)
