from pathlib import Path

import pytest

import roughbayes as rb
from roughbayes.columns.opening import as_source, read_table
from roughbayes.columns.schema import infer_schema
from roughbayes.spec import load_settings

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


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, **flags: read_table(saved(content), **flags)


@pytest.fixture(scope="session")
def schema_of():
    return lambda table, **settings: infer_schema(as_source(table), load_settings(**settings))
