"""A simulated study of p genes, in every container and file format that pyggm takes."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io, sparse

import pyggm

SAMPLES, CELLS = 60, 1_000


class Study:
    """Arrays and bulk counts have 60 samples, and sparse UMI counts 1,000 cells. Files go in `folder`."""

    def __init__(self, p: int, folder: Path) -> None:
        self.p, self.folder = p, folder
        self._random = np.random.default_rng(p)
        probes, samples = [f"{200_000 + i}_at" for i in range(p)], [f"GSM{i}" for i in range(SAMPLES)]
        values = pyggm.simulate(p, SAMPLES, "factor", seed=p + 1)[0].to_numpy()
        self.data = pd.DataFrame(8 + (values / values.std(axis=0)).round(4), samples, probes)
        symbols = [f"GENE{i}" for i in self._random.integers(0, p, p)]
        self.genes = pd.DataFrame(
            {"symbol": symbols, "description": [f"{s} protein" for s in symbols]}, probes
        )
        self.sheet = pd.DataFrame(index=samples).assign(
            batch=np.resize(["a", "b", "c"], SAMPLES),
            group=np.resize(["control", "treated"], SAMPLES),
            age=self._random.uniform(20, 80, SAMPLES).round(1),
        )

    @cached_property
    def model(self) -> pyggm.GraphicalModel:
        return pyggm.fit(self.data, design=self.sheet, annotation=self.genes, engine="native")

    @cached_property
    def hub(self) -> str:
        return self.model.names[self.model.graph.adjacency.sum(axis=1).argmax()]

    @cached_property
    def counts(self) -> pd.DataFrame:
        levels, depths = self._random.normal(4, 2, self.p), self._random.uniform(0.5, 2, (SAMPLES, 1))
        means = depths * np.exp(levels + (self.data - 8) / 2)
        return pd.DataFrame(self._random.poisson(means), self.data.index, self.data.columns)

    @cached_property
    def cells(self) -> Any:
        import anndata

        means = self._random.lognormal(0, 0.4, (CELLS, 1)) * self._random.lognormal(-3, 2, self.p)
        counts = sparse.csr_matrix(self._random.poisson(means), dtype=np.float32)
        obs = pd.DataFrame({"batch": np.resize(["a", "b"], CELLS)}, [f"cell{i}" for i in range(CELLS)])
        return anndata.AnnData(counts, obs, self.genes.copy())

    @cached_property
    def files(self) -> dict[str, tuple[Path, str]]:
        """Each format's file, and where it has its variables."""
        table = self.data.T.rename_axis("ID_REF")
        described = self.genes[["description"]].rename_axis("Name").join(table)
        features = pd.DataFrame(
            {"Chr": "1", "Start": 1, "End": 900, "Strand": "+", "Length": 900}, table.index
        )
        features = features.join(self.counts.T).rename_axis("Geneid")
        series = '!Series_title\t"A study"\n!series_matrix_table_begin\n{}!series_matrix_table_end\n'
        writers = {
            ("CSV", "table.csv"): described.to_csv,
            ("CSV, genes in columns", "wide.csv"): self.data.to_csv,
            ("TSV, gzipped", "table.tsv.gz"): lambda path: table.to_csv(
                path, sep="\t", compression={"method": "gzip", "compresslevel": 1}
            ),
            ("CSV, decimal commas", "commas.csv"): lambda path: table.to_csv(path, sep=";", decimal=","),
            ("Excel", "table.xlsx"): table.to_excel,
            ("Parquet", "table.parquet"): table.to_parquet,
            ("Parquet, genes in columns", "wide.parquet"): self.data.to_parquet,
            ("GCT", "table.gct"): _tabbed(described, f"#1.2\n{self.p}\t{SAMPLES}\n{{}}"),
            ("GEO series matrix", "series.txt"): _tabbed(table, series),
            ("featureCounts", "counts.txt"): _tabbed(features, "# Program:featureCounts v2\n{}"),
            ("10x", "matrix"): self._write_10x,
            ("h5ad", "cells.h5ad"): self.cells.copy().write_h5ad,
        }
        for (_, name), write in writers.items():
            write(self.folder / name)
        return {
            kind: (self.folder / name, "columns" if name.startswith(("wide", "cells")) else "rows")
            for kind, name in writers
        }

    def _write_10x(self, folder: Path) -> None:
        folder.mkdir()
        io.mmwrite(folder / "matrix.mtx", self.cells.X.T.astype(int))
        features = (f"ENSG{i}\t{name}\tGene Expression\n" for i, name in enumerate(self.data.columns))
        (folder / "features.tsv").write_text("".join(features))
        (folder / "barcodes.tsv").write_text("\n".join(self.cells.obs_names))


def _tabbed(table: pd.DataFrame, template: str) -> Any:
    return lambda path: path.write_text(template.format(table.to_csv(sep="\t")))
