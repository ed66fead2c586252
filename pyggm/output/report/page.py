"""Filling in the page. Users' text is escaped by the template, and set only as text by the script."""

import base64
import hashlib
import os
from importlib.resources import files
from typing import TYPE_CHECKING

import jinja2
import pandas as pd

from pyggm import archive
from pyggm.model import GraphicalModel
from pyggm.output.report.contents import Contents
from pyggm.output.tables import SIGNIFICANT
from pyggm.version import VERSION

if TYPE_CHECKING:
    from pyggm.inference import ContrastTest


def write_report(
    model: GraphicalModel,
    path: str | os.PathLike[str],
    edges: pd.DataFrame | None = None,
    *,
    contrast: "ContrastTest | None" = None,
    title: str = "Gaussian graphical model",
) -> None:
    """Write the model's report. It holds the network, names and annotation, and none of the samples.

    Args:
        edges: a table to use in place of `model.edges()`. Its `q_value` and `frequency` are shown.
        contrast: a result of `contrast_test` on the same variables, to add as a section.
    """
    sources = {
        kind: (files(__package__) / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    }
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["count"] = "{:,}".format
    page = environment.from_string(sources["html"]).render(
        title=title,
        model=model,
        contents=Contents(model, edges, contrast),
        significant=SIGNIFICANT,
        style=sources["css"],
        script=sources["js"],
        script_hash=base64.b64encode(hashlib.sha256(sources["js"].encode()).digest()).decode(),
        version=VERSION,
    )
    with archive.replacing(path) as file:
        file.write(page.encode(errors="backslashreplace"))
