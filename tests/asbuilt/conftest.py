import pytest

from tests.asbuilt.fabrics import POD, Built
from tests.asbuilt.sites import PANELS, SavedSite
from tests.support import case_plan, plan_of


@pytest.fixture
def built():
    return Built(case_plan(POD))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def plan_with_panels(tmp_path_factory):
    return plan_of(tmp_path_factory.mktemp("panels"), PANELS)


@pytest.fixture
def site(scratch, plan_with_panels):
    return SavedSite(PANELS, plan_with_panels)
