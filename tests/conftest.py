from pathlib import Path

import pytest

import roughbayes as rb

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared_data():
    """Other people's tables and reference results, kept beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside data is not here")
    return folder


@pytest.fixture
def study():
    return rb.read_table(ROOT / "examples" / "cosmetics.csv")


@pytest.fixture(scope="session")
def study_spec():
    return ROOT / "rules" / "cosmetics.toml"


@pytest.fixture
def penguins():
    return rb.read_table(ROOT / "examples" / "penguins.csv")
