import gzip
import socket
import sys

import dask.dataframe as dd
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from roughbayes.columns.column import Column
from roughbayes.columns.opening import open_table, read_table
from roughbayes.errors import RoughBayesError
from roughbayes.reading import cluster, raw, text

# What settles each column comes in the last row.
ROWS = [
    f'{i};{i % 9 + 1}.250;{i % 7};0{i % 9 + 1}/02/2024;"a;\n{i % 3}";{"uv"[i % 2]}'
    for i in range(60)
]
TEXT = "\n".join(["Title", "n;kg;code;day;note;y", *ROWS, "", "NA;0,5;007;31/01/2024;b;u", ""])
FILES = {
    "plain": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
}


@pytest.fixture
def in_small_pieces(monkeypatch):
    def begin():
        monkeypatch.setattr(text, "BLOCK_BYTES", 400)
        monkeypatch.setattr(raw, "HELD_BYTES", 0)

    return begin


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_streaming_gives_what_loading_gives(saved, schema_of, in_small_pieces, content):
    path = saved(content)
    whole = read_table(path)
    assert whole.iloc[0].tolist() == [0, 1250, "0", pd.Timestamp("2024-02-01"), "a;\n0", "u"]
    in_small_pieces()
    chunks = list(open_table(path).chunks())
    assert len(chunks) > 3
    assert_frame_equal(pd.concat(chunks), whole, check_frame_type=False)
    assert_frame_equal(read_table(path), whole)
    assert schema_of(open_table(path)) == schema_of(whole)
    assert schema_of(open_table(path, on_cluster=True)) == schema_of(whole)


def test_streaming_parquet(penguins, tmp_path, schema_of, in_small_pieces):
    large = pd.concat([penguins] * 8, ignore_index=True)
    large[:2000].to_parquet(tmp_path / "a.parquet", row_group_size=500)
    large[2000:].to_parquet(tmp_path / "b.parquet")
    in_small_pieces()
    assert schema_of(open_table(tmp_path)) == schema_of(large)
    assert_frame_equal(pd.concat(open_table(tmp_path).chunks()), large)


def test_progress(saved, in_small_pieces):
    in_small_pieces()
    calls = []
    source = open_table(saved(TEXT), progress=lambda *call: calls.append(call))
    assert calls[-1] == (61, None)
    assert source.fold(len, int.__add__) == 61
    assert calls[-1] == (61, 61)


def test_the_models_names_match_in_any_case(saved):
    [(cells, values)] = open_table(
        saved("Net KG,y\n1.50,a\n"), like=[Column("net_kg", "numeric")]
    ).pairs()
    assert (cells["Net KG"][0], values["net_kg"][0]) == ("1.50", 1.5)


def test_pairs_are_as_written_without_a_model_too(saved):
    [(cells, values)] = open_table(saved("x,y\n1.50,a\n")).pairs()
    assert (cells["x"][0], values["x"][0]) == ("1.50", 1.5)


@pytest.mark.parametrize("partitions", [1, 20])
def test_a_dask_frame_gives_the_same_schema(penguins, schema_of, partitions):
    assert schema_of(dd.from_pandas(penguins, npartitions=partitions)) == schema_of(penguins)


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(RoughBayesError, match="Cannot reach"), cluster.connect(address):
            pass


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "dask", None)
    with pytest.raises(RoughBayesError, match="needs Dask: pip install"):
        cluster.on_workers([int], int.__add__)
