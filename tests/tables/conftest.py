import pytest

from roughbayes.tables.frames import as_source
from roughbayes.tables.reading import read_table
from roughbayes.tables.schema import infer_schema
from roughbayes.tables.spec import load_settings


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
