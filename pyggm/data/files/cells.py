"""Single-cell data: 10x Genomics folders and AnnData."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from pyggm.data import headings
from pyggm.data.files.delimited import Delimited
from pyggm.data.files.reporting import FilePath, reading, report, unreadable
from pyggm.data.files.result import labelled
from pyggm.data.files.values import as_text
from pyggm.data.labels import listing
from pyggm.errors import InputError
from pyggm.runtime.optional import require


def read_anndata(path: FilePath) -> Any:
    """The AnnData in an h5ad file, for its layers and typed `.obs`."""
    with reading(path) as file:
        return _open_h5ad(file)


def _open_h5ad(path: Path) -> Any:
    anndata = require("anndata", "Reading h5ad files")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(Variable|Observation) names are not unique")
        try:
            return anndata.read_h5ad(path)
        except (KeyError, TypeError, ValueError) as error:
            raise unreadable(error) from error


def read_h5ad(path: Path) -> pd.DataFrame:
    adata = _open_h5ad(path)
    if adata.X is None:
        raise InputError("it has no X. Read it with anndata, and pass that to fit with layer=.")
    samples, variables = (list(map(str, names)) for names in (adata.obs_names, adata.var_names))
    return labelled(adata.X, samples, variables, _text_columns(adata.var), _text_columns(adata.obs))


def _text_columns(frame: pd.DataFrame) -> dict[str, list[str]]:
    return {
        str(name): [as_text(cell) for cell in column.to_numpy(dtype=object, na_value=None)]
        for name, column in frame.items()
    }


def read_10x(path: Path) -> pd.DataFrame:
    """A Cell Ranger matrix folder, or the matrix.mtx in one. Genes are named by symbol."""
    from scipy.io import mmread

    matrix = _matrix_file(path) if path.is_dir() else path
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The default value for `spmatrix`")
            counts = sparse.csr_array(mmread(matrix))
    except ValueError as error:
        raise unreadable(error) from error
    features, barcodes = _companion(matrix, "features", "genes"), _companion(matrix, "barcodes")
    if counts.shape != (len(features), len(barcodes)):
        raise InputError(
            f"the matrix is {counts.shape[0]:,} × {counts.shape[1]:,}, but there are {len(features):,} "
            f"features and {len(barcodes):,} barcodes. The files must come from one run, and have no header."
        )
    if len(genes := _genes_among(features)) < len(features):
        counts, features = counts[genes], [features[i] for i in genes]
    return labelled(
        counts.T,
        [row[0] for row in barcodes],
        [row[:2][-1] for row in features],
        {"gene_id": [row[0] for row in features]},
        counts="umi",
    )


def _genes_among(features: list[list[str]]) -> list[int]:
    """Antibody and guide counts have depths of their own, and would distort the genes' library sizes."""
    kinds = [row[2] if len(row) > 2 else "" for row in features]
    are_genes = {kind: headings.plain(kind) == "geneexpression" for kind in set(kinds)}
    if not any(are_genes.values()):
        if any("geneexpression" in map(headings.plain, row) for row in features[:1] + features[-1:]):
            raise InputError("the features' columns must be the ID, the symbol and the type, in that order.")
        return list(range(len(features)))
    if others := sorted(kind for kind, is_gene in are_genes.items() if not is_gene):
        report(f"Read the Gene Expression features only, leaving out {listing(others)}.")
    return [i for i, kind in enumerate(kinds) if are_genes[kind]]


def _matrix_file(folder: Path) -> Path:
    found = {
        file.name.removesuffix(".gz"): file for file in sorted(folder.glob("*matrix.mtx*"), reverse=True)
    }
    if len(found) > 1:
        raise InputError(
            f"the folder holds several matrices: {listing(sorted(found))}. Give the path of one."
        )
    if not found:
        raise InputError(
            "the folder has no matrix.mtx. Give a file, or a 10x folder such as filtered_feature_bc_matrix."
        )
    return next(iter(found.values()))


def _companion(matrix: Path, *kinds: str) -> list[list[str]]:
    """The rows of the file beside the matrix. GEO gives all three files one prefix."""
    prefix = matrix.name.rpartition("matrix.mtx")[0]
    for name in (f"{prefix}{kind}.tsv{ending}" for kind in kinds for ending in ("", ".gz")):
        if matrix.with_name(name).exists():
            return [row for row in Delimited(matrix.with_name(name)).rows() if any(row)]
    raise InputError(
        f"{prefix}{kinds[0]}.tsv is not beside {matrix.name}. Put all three 10x files in one folder."
    )
