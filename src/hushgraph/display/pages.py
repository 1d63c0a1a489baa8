"""Fill the templates, which are handed results and only read them. Every value is escaped."""

from __future__ import annotations

import math
from functools import cache

import jinja2

from hushgraph.display import figures
from hushgraph.errors import STEERING


def report_page(report: object) -> str:
    """The report as a whole document."""
    return _environment().get_template("page.html").render(report=report)


def study_page(outcome: object) -> str:
    """A study's result as a whole document."""
    return _environment().get_template("study.html").render(outcome=outcome)


def fragment(kind: str, result: object) -> str:
    """One result with its styles, for a notebook."""
    return _environment().get_template("fragment.html").render(kind=kind, result=result)


def _plain(value: object) -> object:
    """Keep a name from turning the text around it. What is already HTML is our own."""
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return STEERING.sub(" ", str(value)) if is_text else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hushgraph.display"),
        autoescape=True,
        finalize=_plain,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(math=math, figures=figures)
    environment.filters["spec"] = format
    return environment
