"""The bytes around a table: encodings, compression, archives, pipes, folders and blocks."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from roughbayes.errors import LimitError, SpecError, TableError
from roughbayes.files import Files
from roughbayes.reading import names, text, unpacking
from roughbayes.reading import raw as raw_module
from roughbayes.reading.pieces import Trained
from roughbayes.reading.raw import open_raw

ROWS = [["city", "kg", "y"], ["Zürich", "1.50", "café crème"], ["Genève", None, " thé"]]
TEXT = "city,kg,y\nZürich,1.50,café crème\nGenève,, thé\n"
DATA = TEXT.encode()


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


SAME = {
    **{
        name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")
    },
    "gzip": gzip.compress(DATA, mtime=0),
    "gzip of utf-16": gzip.compress(TEXT.encode("utf-16"), mtime=0),
    "bz2": bz2.compress(DATA),
    "xz": lzma.compress(DATA),
    "zstd": pa.compress(DATA, "zstd", asbytes=True),
    "zip": zipped(**{"a/t.csv": DATA}),
    "zip from a Mac": zipped(**{"t.csv": DATA, "__MACOSX/._t.csv": b"\0" * 999}),
    "zip with a readme": zipped(**{"t.csv": DATA, "README.txt": b"words " * 999}),
    "zip of a gzip": zipped(**{"t.csv.gz": gzip.compress(DATA, mtime=0)}),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_any_encoding_and_packing_gives_the_same_cells(raw, rows_of, content):
    assert rows_of(raw(content)) == ROWS


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *(("cp1252", w) for w in ("café thé", "£12 £340", "20°C 3°C", "città paese", "it’s 5€")),
        *(("cp1252", w) for w in ("Ålesund Tromsø", "Größe klein", "não sim", "µg m²", "£5 €7")),
        ("cp1251", "да нет"),
        ("cp1253", "ναι όχι"),
        ("cp932", "はい いいえ"),
        ("gb18030", "北京 上海"),
    ],
)
def test_a_few_words_in_a_code_page(raw, encoding, words):
    content = "id,kind\n" + "".join(f"{n},{word}\n" for n, word in enumerate(words.split() * 50))
    table = raw(content.encode(encoding))
    assert table.load()["kind"][:2].tolist() == words.split()
    assert [notice.kind for notice in table.notices] == ["encoding"]


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
def test_the_training_encoding_is_a_candidate(raw, rows_of, encoding):
    like = Trained(["city", "n"], "cp1250")
    assert rows_of(raw("city,n\nPlzeň,1\n".encode(encoding), like=like))[1] == ["Plzeň", "1"]


def test_a_wrong_encoding_and_a_cut_archive_are_named(raw):
    with pytest.raises(TableError, match=r"line 2, is not utf-8 text.*--encoding"):
        raw(SAME["cp1252"], encoding="utf-8")
    for name in ("gzip", "bz2", "xz", "zip"):
        with pytest.raises(TableError, match=r"Cannot read .*table.csv"):
            raw(SAME[name][:-12])


def test_picking_one_of_several_tables_in_a_zip(raw):
    content = zipped(**{"small.csv": "a,b\n1,2\n", "large.csv": DATA})
    assert [notice.facts for notice in raw(content).notices] == [{"member": "large.csv"}]
    assert raw(content, sheet="small.csv").columns == ["a", "b"]


def test_standard_input(rows_of, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAME["gzip of utf-16"])))
    assert rows_of("-") == ROWS


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="no /dev/fd")
def test_a_pipe_is_read_once(rows_of):
    out, into = os.pipe()
    os.write(into, DATA)
    os.close(into)
    assert rows_of(f"/dev/fd/{out}") == ROWS
    os.close(out)


def test_a_folder_and_a_glob(saved, rows_of, tmp_path):
    saved("x,y\n1,a\n", "part2.csv")
    saved(gzip.compress(b"y;x\nb;2,5\n"), "part10.csv.gz")
    saved("", "part3.csv")
    saved("x,y\n", "part4.csv")
    saved("", "_SUCCESS")
    saved("Some words.", "README.md")
    for path in (tmp_path, tmp_path / "part*"):
        assert rows_of(path) == [["x", "y"], ["1", "a"], ["2,5", "b"]]
    assert open_raw(tmp_path).where(1) == f"row 1 of {tmp_path / 'part10.csv.gz'}"
    saved("x,z\n1,a\n", "part11.csv")
    with pytest.raises(TableError, match=r"part11.csv has 'y', 'z'"):
        open_raw(tmp_path)


@pytest.mark.parametrize("pattern", ["", "*/*/*.parquet"])
def test_partition_folders_are_columns(rows_of, tmp_path, pattern):
    frame = pd.DataFrame({"kg": [1.5, 2.5], "year": [2023, 2024], "at": ["a", "c/d"]})
    frame.to_parquet(tmp_path / "run=1", partition_cols=["year", "at"])
    expected = [list(frame), [1.5, "2023", "a"], [2.5, "2024", "c/d"]]
    assert rows_of(tmp_path / "run=1" / pattern) == expected


def test_parts_as_hive_and_spark_leave_them(rows_of, tmp_path):
    (tmp_path / "2024").mkdir()
    pd.DataFrame({"n": [1], "t": [None]}).to_parquet(tmp_path / "2024" / "000000_0")
    pd.DataFrame({"n": [], "t": []}).to_parquet(tmp_path / "2024" / "000001_0")
    pd.DataFrame({"n": [2.5], "t": ["u"]}).to_parquet(tmp_path / "2024" / "000002_0")
    (tmp_path / "2024" / ".000002_0.crc").write_bytes(b"crc")
    assert rows_of(tmp_path) == rows_of(tmp_path / "2024") == [["n", "t"], [1, None], [2.5, "u"]]


def test_parts_with_no_header_and_several_paths(saved, rows_of):
    paths = saved("1\x01a\n2\x01b\n", "000000_0"), saved("NA\x01c\n", "000001_0")
    rows = [["1", "a"], ["2", "b"], ["NA", "c"]]
    assert rows_of(paths[0].parent)[1:] == rows_of(Files(tuple(map(str, paths))))[1:] == rows


def test_a_missing_file_suggests_its_neighbour(saved):
    with pytest.raises(TableError, match=r"no file .*tabel.csv.*Did you mean .*table.csv"):
        open_raw(saved(DATA).with_name("tabel.csv"))


@pytest.fixture
def in_small_blocks(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 400)
    monkeypatch.setattr(raw_module, "HELD_BYTES", 0)


@pytest.mark.parametrize("pack", [str.encode, lambda t: gzip.compress(t.encode("utf-16"))])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_blocks_end_where_rows_end(raw, rows_of, in_small_blocks, pack, end):
    cells = {'5" disk': '5" disk', f'"a,{end}b"': f"a,{end}b", f'"""{end}"': f'"{end}', "u": "u"}
    picks = [list(cells)[n * n % 7 % 4 if n % 9 else 3] for n in range(300)]
    lines = ["n,t", *(f"{n},{cell}" for n, cell in enumerate(picks)), "", "(300 rows)", ""]
    calls = []
    table = raw(pack(end.join(lines)), progress=lambda *call: calls.append(call))
    assert rows_of(table)[1:] == [[str(n), cells[cell]] for n, cell in enumerate(picks)]
    assert len(list(table.chunks())) > 3
    assert (calls[0][1], calls[-1]) == (None, (300, 300))


def test_a_late_bad_row_has_its_line(raw, in_small_blocks):
    with pytest.raises(TableError, match="line 302:"):
        raw("a,y\n" + "1,u\n" * 300 + "1,u,9\n" + "1,u\n" * 9)


def test_an_open_quote_never_swallows_rows(raw):
    with pytest.raises(TableError, match="line 3: a quote is not closed"):
        raw('a,y\n0,u\n1,"u\n2,v\n3,"w"\n')


@pytest.mark.parametrize(
    "flags", [{"separator": ";;"}, {"skip_rows": -1}, {"encoding": "hex"}, {"header_row": -1}]
)
def test_bad_flags(raw, flags):
    with pytest.raises(SpecError):
        raw(DATA, **flags)


def test_limits(raw, monkeypatch):
    with pytest.raises(LimitError, match="columns"):
        raw(",".join(f"c{i}" for i in range(names.MAX_COLUMNS + 1)))
    monkeypatch.setattr(text, "MAX_LINE_BYTES", 2**20)
    with pytest.raises(LimitError, match="line"):
        raw("a" * 2**22)
    monkeypatch.setattr(unpacking, "FREE_UNPACKED_BYTES", 2**20)
    zeros = b"a,b\n" + b"0,0\n" * 2**20
    for bomb in (gzip.compress(zeros), zipped(**{"t.csv": zeros})):
        with pytest.raises(LimitError, match="unpacks"):
            raw(bomb)
