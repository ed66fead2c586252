"""The numbers behind the plot of one variable's selection path."""

from typing import Any

import numpy as np
import pandas as pd

from pyggm import network
from pyggm.api.steps import dataset_of, on_rows
from pyggm.errors import InputError
from pyggm.model import GraphicalModel
from pyggm.output.labelling import labels_for, position_of
from pyggm.selection import SelectionSettings, criterion_path


def criterion_table(
    model: GraphicalModel,
    data: Any,
    name: Any,
    design: Any = None,
    label: str | None = None,
    forbidden: Any = None,
) -> pd.DataFrame:
    """A row for each move along the whole path, after a first row for the variable alone.

    The columns are `name` and `label`, `leaves` (the move drops a predictor), `criterion` (less that of
    the first row; NaN inside a tie) and `joined` (the model has this edge).
    """
    graph, centre = model.graph, position_of(model.graph, name, label)
    if graph.names[centre] in graph.excluded.index:
        raise InputError(f"{name!r} has no path. It is excluded: {graph.excluded.loc[graph.names[centre]]}.")
    dataset = dataset_of(model, data, design)
    row = int(np.flatnonzero(dataset.kept == centre)[0])
    picks, criterion = criterion_path(
        dataset.rows,
        dataset.nu,
        SelectionSettings(**graph.settings),
        row,
        required=network.induced(graph.required, dataset.kept),
        forbidden=on_rows(dataset, forbidden, "forbidden"),
    )
    variables = np.append(centre, dataset.kept[picks])
    distinct, which = np.unique(variables, return_inverse=True)
    columns = {
        "name": graph.names[variables],
        "label": np.array(labels_for(graph, distinct, label), object)[which],
        "leaves": pd.Series(variables).groupby(variables).cumcount() % 2 == 1,
        "criterion": np.where(np.isfinite(criterion), criterion - criterion[0], np.nan),
        "joined": np.isin(variables, graph.adjacency[[centre]].indices),
    }
    return pd.DataFrame(columns)
