import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora, which lies beside the checkout."""
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("TEXTCOMB_REQUIRE_DATA") else pytest.skip
        stop(f"the public corpora are not in {DATA}")
    return DATA
