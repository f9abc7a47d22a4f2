import gc
import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# As in the command, since a plan is many small objects that all stay in use.
gc.set_threshold(200_000, 50, 50)


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """Builds leave their memos here, not in the user's cache."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
