"""Tables that are all numbers, yet are not samples of the variables."""

import numpy as np

from pyggm.data import headings
from pyggm.data.counts import GENE_SIZED
from pyggm.data.labels import listing
from pyggm.data.table import Table
from pyggm.errors import InputError


def refuse_covariance(table: Table) -> None:
    p, n = table.values.shape
    if p == n > 2 and isinstance(matrix := table.values, np.ndarray) and matrix.dtype.kind == "f":
        head = matrix[:200, :200]
        if not (np.diagonal(head) < 0).any() and np.allclose(head, head.T, atol=0, equal_nan=True):
            raise InputError(
                "The data are square and symmetric, like a correlation or covariance matrix. "
                "Pass the samples themselves, or use pyggm.fit_covariance(S, n)."
            )


def refuse_annotation(table: Table) -> None:
    """A column of gene lengths or Entrez numbers, taken for a sample, would outweigh all the real ones."""
    p, n = table.values.shape
    if p < max(n, GENE_SIZED):
        return
    if suspects := [
        label
        for label in table.samples.drop_duplicates(keep=False)
        if isinstance(label, str) and (headings.is_identifier(label) or headings.describes_variables(label))
    ]:
        raise InputError(
            f"The samples include {listing(suspects)}, which by name would describe the variables. "
            "Remove what is not a sample, and rename what is."
        )
