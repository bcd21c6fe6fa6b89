import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    if "VEILSIM_DATA" not in os.environ:
        pytest.skip("set VEILSIM_DATA to the folder that holds the public data sets")
    return Path(os.environ["VEILSIM_DATA"])


@pytest.fixture(params=["asyncio", "trio"])
def backend(request):
    return request.param
