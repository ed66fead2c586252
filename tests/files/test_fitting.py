"""What a file says about its data reaches the model."""

import numpy as np
import pandas as pd

import pyggm
from pyggm.data.files import read, read_design, read_graph


def test_feature_counts_with_a_sample_sheet_and_a_graph(saved):
    rng = np.random.default_rng(0)
    samples = [f"s{i}" for i in range(24)]
    counts = pd.DataFrame(rng.negative_binomial(5, 0.02, (24, 5)), samples, ["007", "NA", "7157", "a", "b"])
    design = pd.DataFrame({"batch": list("123") * 8}, samples)
    about = pd.DataFrame({"Chr": 1, "Start": 1, "End": 9, "Strand": "+", "Length": 9}, counts.columns)
    data = read(saved(about.join(counts.T).to_csv(sep="\t", index_label="Geneid")))
    model = pyggm.fit(
        data,
        read_graph(saved("007 NA\n7157 a\n"), data.columns),
        design=read_design(saved(design[::-1].to_csv()), data.index),
    )
    expected = pyggm.fit(counts, [("007", "NA"), ("7157", "a")], design=design, transform="log-cpm")
    assert model.graph.n_edges == 2
    np.testing.assert_allclose(model.precision.toarray(), expected.precision.toarray(), rtol=1e-9)
    assert "Length" in model.nodes()
