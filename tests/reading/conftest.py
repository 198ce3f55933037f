import pytest

from roughbayes.reading.raw import open_raw


@pytest.fixture(scope="session")
def rows_of():
    """The header and the rows of a table, as lists. A blank is None."""

    def rows_of(table):
        frame = (table if hasattr(table, "chunks") else open_raw(table)).load().astype(object)
        return [list(frame), *frame.where(frame.notna(), None).to_numpy().tolist()]

    return rows_of


@pytest.fixture
def raw(saved):
    return lambda content, **flags: open_raw(saved(content), **flags)
