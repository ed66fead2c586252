import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import pyggm

checks = pytest.importorskip("sklearn.utils.estimator_checks")
GridSearchCV = pytest.importorskip("sklearn.model_selection").GridSearchCV
make_pipeline = pytest.importorskip("sklearn.pipeline").make_pipeline
StandardScaler = pytest.importorskip("sklearn.preprocessing").StandardScaler


@pytest.fixture(scope="module")
def data():
    return pyggm.simulate(30, 150, "chain", 0)[0] * 3 + 5


@pytest.mark.filterwarnings("ignore::pyggm.PyggmWarning")
@checks.parametrize_with_checks([pyggm.SparseGGM(engine="native")])
def test_scikit_learns_own_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check skips itself.
    check(estimator)


@pytest.mark.filterwarnings("ignore::pyggm.PyggmWarning")
def test_feature_names_are_checked_as_scikit_learn_does():
    checks.check_dataframe_column_names_consistency("SparseGGM", pyggm.SparseGGM(engine="native"))


def test_defaults_are_those_of_fit():
    parameters = pyggm.SparseGGM().get_params()
    parameters["transform"] = parameters.pop("data_transform")
    assert parameters.items() <= (pyggm.fit.__kwdefaults__ | {"graph": None}).items()


def test_scores_are_those_of_the_dense_gaussian(data):
    train, test = data[:100], data[100:]
    estimator = pickle.loads(pickle.dumps(pyggm.SparseGGM(engine="native").fit(train)))
    assert sparse.issparse(estimator.get_precision())
    assert estimator.precision_.nnz > 60
    assert list(estimator.feature_names_in_) == list(estimator.model_.names) == list(data)
    precision, deviations = estimator.precision_.toarray(), (test - train.mean()).to_numpy()
    density = stats.multivariate_normal(estimator.location_, np.linalg.inv(precision))
    assert estimator.score(test) == pytest.approx(density.logpdf(test).mean())
    assert estimator.mahalanobis(test) == pytest.approx((deviations @ precision * deviations).sum(axis=1))


def test_grid_search_over_gamma_in_a_pipeline(data):
    pipeline = make_pipeline(StandardScaler(), pyggm.SparseGGM(engine="native"))
    with pytest.warns(pyggm.PyggmWarning, match="empty"):
        search = GridSearchCV(pipeline, {"sparseggm__gamma": [100, 0.5]}, cv=3, error_score="raise").fit(data)
    assert search.best_params_ == {"sparseggm__gamma": 0.5}


def test_design_transform_and_missing_values_reach_fit(data):
    design = pd.DataFrame({"batch": ["a", "b"] * 75})
    gappy = data.mask(np.eye(*data.shape, dtype=bool))
    estimator = pyggm.SparseGGM(engine="native", missing="mean", data_transform="rank").fit(
        gappy, design=design
    )
    model = pyggm.fit(gappy, design=design, engine="native", missing="mean", transform="rank")
    assert estimator.score(gappy, design=design) == pytest.approx(model.score(gappy, design))


def test_missing_scikit_learn_is_named_and_breaks_nothing_else():
    code = "import sys; sys.modules['sklearn'] = None; import pyggm; help(pyggm); pyggm.SparseGGM()"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "select_graph" in result.stdout
    assert result.stderr.endswith("pip install scikit-learn\n")
