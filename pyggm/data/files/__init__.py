"""Files as people save them: data, sample sheets, edge lists and annotation."""

from pyggm.data.files.cells import read_anndata
from pyggm.data.files.edges import read_graph
from pyggm.data.files.reading import read
from pyggm.data.files.sheets import read_annotation, read_design

__all__ = ["read", "read_anndata", "read_annotation", "read_design", "read_graph"]
