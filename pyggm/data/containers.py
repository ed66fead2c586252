"""Arrays, sparse matrices, DataFrames and AnnData, each turned into a Table."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm.data.labels import as_labels, counted, listing
from pyggm.data.table import Table
from pyggm.errors import InputError


def as_table(data: Any, variables: str | None = None, layer: str | None = None, names: Any = None) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        raise InputError("data must be a table, not the name of a file. Read it first with pyggm.read.")
    if hasattr(data, "var_names"):
        table = _from_anndata(data, variables, layer)
    elif layer is not None:
        raise InputError("layer names a layer of an AnnData, and the data are not one.")
    elif isinstance(data, pd.DataFrame):
        table = _from_frame(data, variables)
    elif isinstance(data, dict):
        table = _from_frame(pd.DataFrame(data), variables)
    elif hasattr(data, "to_pandas"):
        table = _from_frame(data.to_pandas(), variables)
    else:
        table = _from_matrix(data, variables)
    if names is not None:
        table = _renamed(table, as_labels(names))
    return table if table.names.is_unique else _told_apart(table)


def _from_matrix(matrix: Any, variables: str | None) -> Table:
    if not sparse.issparse(matrix):
        matrix = _dense(matrix)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"The data must be a table of samples × variables, but have shape {matrix.shape}.")
    if matrix.dtype.kind in "OUS":
        return _from_frame(pd.DataFrame(matrix), variables)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"The data must be real numbers, not {matrix.dtype}.")
    values = matrix if variables == "rows" else matrix.T
    if sparse.issparse(values):
        values = sparse.csr_array(values)
    return Table(values, pd.RangeIndex(values.shape[0]), pd.RangeIndex(values.shape[1]))


def _dense(matrix: Any) -> np.ndarray:
    if np.ma.isMaskedArray(matrix):
        return np.ma.filled(matrix.astype(np.float64), np.nan)
    try:
        return np.asarray(matrix)
    except ValueError as error:
        raise InputError("The rows of the data are not all of one length.") from error


def _from_frame(frame: pd.DataFrame, variables: str | None) -> Table:
    _check_orientation(frame, variables)
    names, samples = (frame.index, frame.columns) if variables == "rows" else (frame.columns, frame.index)
    attrs = frame.attrs

    def attached(key: str) -> pd.DataFrame | None:
        return pd.DataFrame(attrs[key]) if key in attrs else None

    sheet, sizes = attached("sample_annotation"), attrs.get("library_sizes")
    return Table(
        _from_matrix(_numbers(frame), variables).values,
        as_labels(names),
        samples,
        counts=attrs.get("counts"),
        annotation=attached("annotation"),
        sample_annotation=None if sheet is None else sheet.reindex(samples),
        library_sizes=None if sizes is None else pd.Series(sizes).reindex(samples).to_numpy(np.float64),
    )


def _from_anndata(adata: Any, variables: str | None, layer: str | None) -> Table:
    if variables == "rows":
        raise InputError("An AnnData's variables are its columns. Leave variables out, or pass adata.T.")
    layers = [name for name in adata.layers if name is not None]
    if (adata.X is None) if layer is None else (layer not in layers):
        lacking = "X" if layer is None else f"layer {layer!r}"
        raise InputError(f"The AnnData has no {lacking}. Its layers: {listing(layers) or 'none'}.")
    matrix = adata.X if layer is None else adata.layers[layer]
    if hasattr(matrix, "to_memory"):
        matrix = matrix.to_memory()
    values = _from_matrix(matrix, None).values
    return Table(
        values, as_labels(adata.var_names), adata.obs_names, annotation=adata.var, sample_annotation=adata.obs
    )


def _check_orientation(frame: pd.DataFrame, variables: str | None) -> None:
    rows, columns = frame.shape
    # attrs survive transposition, so the axes' names tell whether a table still lies as it was read.
    was_read = frame.attrs.get("oriented")
    if was_read and frame.columns.name == "variable":
        if variables == "rows":
            raise InputError("pyggm.read has already put the variables in columns. Leave variables out.")
    elif variables is None and (
        (was_read and frame.index.name == "variable")
        or (rows >= max(1000, 10 * columns) and frame.index.inferred_type in ("string", "categorical"))
    ):
        raise InputError(
            f'The table may be transposed. Pass variables="rows" if it holds {rows:,} variables '
            f'({listing(frame.index)}) in {columns:,} samples, or variables="columns" if it holds '
            f"{columns:,} variables ({listing(frame.columns)}) in {rows:,} samples."
        )


def _numbers(frame: pd.DataFrame) -> Any:
    """The frame's own memory where it is one block of numbers."""
    kinds = set(frame.dtypes.to_numpy().tolist())
    if len(kinds) == 1 and isinstance(kind := next(iter(kinds)), np.dtype) and kind.kind in "biuf":
        return frame.to_numpy()
    if kinds and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
        return frame.sparse.to_coo()
    others = {kind for kind in kinds if kind.kind not in "biuf"}
    suspects = [position for position, kind in enumerate(frame.dtypes) if kind in others]
    faults = {position: fault for position in suspects if (fault := _fault(frame.iloc[:, position]))}
    if faults:
        raise InputError(
            f"The data must be numbers, and {counted(len(faults), 'column')} "
            f"({listing(frame.columns[list(faults)])}) cannot be read so: {next(iter(faults.values()))}. "
            "Drop such columns, make the names the index, or pass covariates as design."
        )
    return (frame.mask(frame.isna(), np.nan) if others else frame).to_numpy(np.float64, na_value=np.nan)


def _fault(column: pd.Series) -> str | None:
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return f"{column.name!r} is of type {column.dtype}"
    text = column[pd.to_numeric(column, errors="coerce").isna() & column.notna()]
    return f"{column.name!r} has {text.iloc[0]!r} in row {listing(text.index[:1])}" if len(text) else None


def _renamed(table: Table, names: pd.Index) -> Table:
    if len(names) != len(table.names):
        raise InputError(
            f"There are {len(names):,} names for {len(table.names):,} variables. "
            'If the variables are in rows, pass variables="rows".'
        )
    annotation = table.annotation
    if annotation is not None:
        same = annotation.index.equals(table.names)
        annotation = (annotation if same else annotation.reindex(table.names)).set_axis(names)
    return replace(table, names=names, annotation=annotation)


def _told_apart(table: Table) -> Table:
    """Keep variables that share a name, as probes of one gene do, and note the name that they shared."""
    from pyggm.data.files.names import told_apart

    shared = table.names.astype(str)
    table = _renamed(table, pd.Index(told_apart(shared.tolist(), "variable")))
    annotation = pd.DataFrame(index=table.names) if table.annotation is None else table.annotation
    return replace(
        table, annotation=annotation if "symbol" in annotation else annotation.assign(symbol=shared)
    )
