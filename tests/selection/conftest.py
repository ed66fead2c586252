import pytest

from pyggm.selection import engines


@pytest.fixture(scope="session")
def lars():
    if reason := engines.why_no_lars():
        pytest.skip(f"needs R's lars, but {reason}")


@pytest.fixture(params=["native", "lars"])
def engine(request):
    if request.param == "lars":
        request.getfixturevalue("lars")
    return request.param
