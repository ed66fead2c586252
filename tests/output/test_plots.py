import io
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import pyggm
from pyggm.output.plots.style import NEGATIVE, POSITIVE

matplotlib = pytest.importorskip("matplotlib")
matplotlib.use("agg")
plt = pytest.importorskip("matplotlib.pyplot")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def rendered_text(ax):
    """Text that is typeset as mathematics does not come out in one piece."""
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(file := io.StringIO(), format="svg")
    return {element.text for element in ElementTree.fromstring(file.getvalue()).findall(".//{*}text")}


def test_neighbourhood_shows_sign_by_colour_and_strength_by_width(model):
    ax, edges = pyggm.plot_neighborhood(model, "V01", 2), model.neighborhood("V01", 2)
    strokes = sorted(ax.patches, key=lambda patch: -patch.get_linewidth())
    colours = [matplotlib.colors.to_hex(patch.get_edgecolor()).upper() for patch in strokes]
    assert colours == [POSITIVE if value > 0 else NEGATIVE for value in edges["partial_correlation"]]
    assert set(colours) == {POSITIVE, NEGATIVE}
    assert ax.get_title() == "Neighbourhood of Gene1 (V01)"


def test_neighbourhood_says_what_it_leaves_out(model):
    degree = model.nodes()["degree"].max()
    assert f"({degree - 2} more not shown)" in pyggm.plot_neighborhood(model, max_nodes=3).get_title()
    assert "(no edges)" in pyggm.plot_neighborhood(model, "flat").get_title()


def test_names_are_drawn_as_they_are_written(awkward, awkward_data):
    names = {"=1+1", 'a"b,c', "$x$", "$\\nosuch{$", "</script><!--"}
    assert names <= rendered_text(pyggm.plot_neighborhood(awkward, "TNF-α", 7))
    assert names <= rendered_text(pyggm.plot_sparsity(awkward))
    assert "Neighbourhood of $x$" in rendered_text(pyggm.plot_neighborhood(awkward, "$x$"))
    drawn = rendered_text(pyggm.plot_criterion(awkward, awkward_data, "$x$"))
    assert {"Selection path of $x$", "+ $\\nosuch{$"} <= drawn


def test_degrees_count_the_variables_kept(model):
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in pyggm.plot_degrees(model).patches}
    assert bars == model.nodes()["degree"].drop("flat").value_counts().to_dict()


def test_a_small_pattern_shows_each_entry(model):
    off_diagonal = 1 - np.eye(len(model.names))
    image = pyggm.plot_sparsity(model, "input").images[0].get_array().filled(0) * off_diagonal
    assert np.array_equal(image, model.partial_correlation.toarray() * off_diagonal)
    by_module = pyggm.plot_sparsity(model).images[0].get_array().filled(0) * off_diagonal
    assert np.array_equal(np.sort(by_module, None), np.sort(image, None))
    assert np.ptp(np.nonzero(by_module), axis=0).mean() < np.ptp(np.nonzero(image), axis=0).mean() / 2


def test_a_large_pattern_counts_edges_in_blocks():
    graph = pyggm.simulate(1001, 3, "random", 0)[1].graph
    counts = pyggm.plot_sparsity(graph, "input").images[0].get_array()
    blocks = np.pad(graph.adjacency.toarray(), (0, 1)).reshape(167, 6, 167, 6).sum((1, 3))
    assert np.array_equal(counts, blocks / (1 + np.eye(167)))


def test_criterion_marks_its_lowest_point(model, data):
    curve, _, lowest = pyggm.plot_criterion(model, data, "V01").lines
    assert lowest.get_xdata()[0] == np.argmin(curve.get_ydata()) > 0


def test_convergence_of_two_solvers_on_one_axes(awkward, data):
    other = pyggm.fit(data.iloc[:, :60], engine="native", solver="lbfgs")
    ax = pyggm.plot_convergence(other, ax=pyggm.plot_convergence(awkward))
    lines, labels = ax.get_legend_handles_labels()
    assert labels == ["Truncated Newton", "L-BFGS"]
    assert tuple(lines[1].get_xydata()[-1]) == (other.convergence.iterations, other.convergence.residual)


def test_contrast_colours_and_names_the_changed_gene(contrast):
    ax = pyggm.plot_contrast(contrast)
    assert sum(len(group.get_offsets()) for group in ax.collections) == 60
    changed = contrast.table.loc["V05", ["expression_t", "connection_t"]].tolist()
    assert changed in ax.collections[-1].get_offsets().tolist()
    assert {text.get_text(): list(text.xy) for text in ax.texts}[contrast.table["symbol"]["V05"]] == changed


@pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")
@pytest.mark.parametrize("plot", ["neighborhood", "degrees", "sparsity", "convergence"])
def test_an_empty_graph_draws_on_the_axes_given(empty, plot):
    _, ax = plt.subplots()
    assert getattr(pyggm, f"plot_{plot}")(empty, ax=ax) is ax
    assert rendered_text(ax)
    assert len(plt.get_fignums()) == 1


def test_an_unfitted_graph_has_no_signs(model):
    ax = pyggm.plot_neighborhood(model.graph, "V01")
    assert len({patch.get_edgecolor()[:3] for patch in ax.patches}) == 1
    assert ax.get_legend() is None


def test_missing_matplotlib_is_named(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        pyggm.plot_degrees(model)
