"""Where the table is in a text file: its separator, its header, and what is no data around it."""

import csv
import io
import random

import pytest

from roughbayes.errors import TableError
from roughbayes.reading import text
from roughbayes.reading.pieces import Trained

NAMES = ["age", "job", "kg", "risk"]
ROWS = [
    [
        str(30 + 7 * n % 23),
        ("clerk", "chef", "nurse")[n % 3],
        f"{60 + 3 * n}.5",
        ("low", "high")[n % 2],
    ]
    for n in range(12)
]


def lines(rows, separator=",", around="{}"):
    return "".join(around.format(separator.join(row)) + "\n" for row in rows)


def aligned(rows, separator=" ", around="{}"):
    return lines([[cell.rjust(7) for cell in row] for row in rows], separator, around)


HEAD, BODY = lines([NAMES]), lines(ROWS)
BOX = "+---------" * 4 + "+\n"
SAME = {
    "a title": "Weights, by job\n\n" + HEAD + BODY,
    "a padded title": "Weights,,,\n,,,\n" + HEAD + BODY,
    "a title right above": "Weights\n" + HEAD + BODY,
    "a title as wide as the table": "Sales report,Q1,2024,Confidential\n" + HEAD + BODY,
    "keys and values": "Exported,2024-01-31\nBy,me\n\n" + HEAD + BODY,
    "many keys and values": "".join(f"Key {n},{n}\n" for n in range(20)) + HEAD + BODY,
    "a title with another separator": "Weights, by job, 2024\n\n" + lines([NAMES, *ROWS], ";"),
    "a title over tabs": "Weights, by job; 2024\n" + lines([NAMES, *ROWS], "\t"),
    "comments": "# Made by hand, in May\n#\n# a, b, c, d, e, f\n" + HEAD + BODY,
    "a long preamble": "".join(f"# Remark {n}, on the data\n" for n in range(300)) + HEAD + BODY,
    "groups above": "Who,,How much,\n" + HEAD + BODY,
    "units": HEAD + "years,,(kg),\n" + BODY,
    "dashes for no unit": HEAD + "-,-,kg,-\n" + BODY,
    "questions": HEAD + "How old are you?,What do you do?,Your weight,Are you at risk?\n" + BODY,
    "questions and ids": HEAD
    + "Age?,Job?,Weight?,Risk?\n"
    + lines([['"{""id"":""a""}"'] * 4])
    + BODY,
    "ids with bare quotes": HEAD + "Age?,Job?,Weight?,Risk?\n" + lines([['{"id":"a"}'] * 4]) + BODY,
    "responses": HEAD + "Open-Ended Response,Response,Open-Ended Response,Response\n" + BODY,
    "Orange's types": lines([NAMES, ["c", "d", "c", "d"], ["", "", "", "class"], *ROWS], "\t"),
    "Orange's levels": lines(
        [
            NAMES,
            ["continuous", "clerk chef nurse", "continuous", "low high"],
            ["", "", "", "class"],
            *ROWS,
        ],
        "\t",
    ),
    "Orange's roles": lines([NAMES, ["c", "d", "c", "d"], ["", "meta", "", "class"], *ROWS], "\t"),
    "Orange's short row": lines([NAMES, ["c", "d", "c", "d"], [""], *ROWS], "\t"),
    "tags": HEAD + "#age,#sector+name,#weight,#status\n" + BODY,
    "types": HEAD + "int,varchar,float,varchar\n" + BODY,
    "empty rows": HEAD + "\n" + BODY + ",,,\n   \n,,,\n",
    "the header again": HEAD + lines(ROWS[:6]) + HEAD + lines(ROWS[6:]),
    "totals": HEAD + BODY + "Total,,924,\n",
    "sums with no label": HEAD + BODY + ",,924,\n",
    "sums in another language": HEAD + BODY + "Gesamtergebnis,,924,\n",
    "totals and a mean": HEAD + BODY + "Total,,924,\nAverage,,77,\n",
    "a mean alone": HEAD + BODY + "Mean,,77,\n",
    "totals with dashes": HEAD + BODY + "Total (12),-,924,-\n",
    "totals on top": HEAD + "Total,,924,\n" + BODY,
    "totals set apart": HEAD + BODY + "\nTotal,,924,\n",
    "subtotals": HEAD + lines(ROWS[:6]) + "Subtotal,,408,\n" + lines(ROWS[6:]) + "Total,,924,\n",
    "a summary below": HEAD + BODY + ",,,\njob,n,kg,\nchef,4,77,\nclerk,4,74,\n",
    "a balance below": HEAD + BODY + "\nClosing balance,2024-01-31,70.5,\n",
    "joined files with byte-order marks": "".join(
        f"\ufeff{HEAD}{lines(half)}" for half in (ROWS[:6], ROWS[6:])
    ),
    "spaces under a comment": "# exported from my tool on monday\n" + aligned([NAMES, *ROWS]),
    "a header that is a comment": "# " + lines([NAMES, *ROWS], " "),
    "a count of rows": HEAD + BODY + "\n(12 rows affected)\n",
    "a count and a time": HEAD
    + BODY
    + "\n(12 rows affected)\n\nCompletion time: 2024-01-31T10:00\n",
    "a source": HEAD + BODY + "Source: the office,,,\n",
    "footnotes": HEAD + BODY + ",,,\n1) Provisional figures.,,,\nSee the annex for details,,,\n",
    "totals and notes": HEAD + BODY + "Total,,924,\n\nNote: weights are rounded\n",
    "notes under dashes": HEAD + BODY + '"---"\n"Dataset: Weights"\n"Query Date: May 1, 2024"\n',
    "an end of file mark": HEAD + BODY + "\x1a",
    "single spaces": lines([NAMES, *ROWS], " "),
    "runs of spaces": aligned([NAMES, *ROWS]),
    "spaces and a tab": "".join(f'{a}   {b}  {c}\t"{d}"\n' for a, b, c, d in [NAMES, *ROWS]),
    "spaces under a title": "Weights of the staff, by job\n\n" + aligned([NAMES, *ROWS]),
    "sqlcmd": aligned([NAMES, ["-" * 7] * 4, *ROWS]) + "\n(12 rows affected)\n",
    "sqlcmd with commas": HEAD + "---,---,--,----\n" + BODY + "\n(12 rows affected)\n",
    "psql": aligned([NAMES], " | ")
    + "--------+" * 3
    + "-------\n"
    + aligned(ROWS, " | ")
    + "(12 rows)\n",
    "mysql": BOX + aligned([NAMES], " | ", "| {} |") + BOX + aligned(ROWS, " | ", "| {} |") + BOX,
    "Markdown": lines([NAMES, ["---"] * 4, *ROWS], "|", "|{}|"),
    "a sep line": "sep=;\n" + lines([NAMES, *ROWS], ";"),
    "a code fence": f"```csv\n{HEAD}{BODY}```\n",
    "spaced quotes": lines([NAMES, *ROWS], '", "', '"{}"'),
    "a trailing separator": lines([NAMES, *ROWS], ",", "{},"),
    "a trailing separator on rows": HEAD + lines(ROWS, ",", "{},"),
    "carriage returns": (HEAD + BODY).replace("\n", "\r"),
    "doubled carriage returns": (HEAD + BODY).replace("\n", "\r\r\n"),
}


def trimmed(rows):
    return [[cell and cell.strip() for cell in row] for row in rows]


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
@pytest.mark.parametrize("like", [None, Trained(NAMES, None, "risk")], ids=["train", "predict"])
def test_a_file_gives_the_rows_of_its_clean_twin(raw, rows_of, content, like):
    table = raw(content, like=like)
    rows = trimmed(rows_of(table))
    assert [row for at, row in enumerate(rows, -1) if at not in table.total_rows] == [NAMES, *ROWS]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a title", "header_row"),
        ("questions", "subheader"),
        ("empty rows", "empty_rows"),
        ("totals", "totals"),
        ("footnotes", "footer"),
        ("the header again", "repeated_header"),
    ],
)
def test_whatever_is_skipped_gets_a_notice(raw, name, kind):
    assert kind in [notice.kind for notice in raw(SAME[name]).notices]
    assert raw(HEAD + BODY).notices == ()


HEADERLESS = {
    "mixed": ROWS,
    "three rows": [["39", "clerk", "low"], ["50", "chef", "high"], ["38", "clerk", "low"]],
    "levels alone": [[row[1], row[3], row[1]] for row in ROWS],
    "numbers alone": [[row[0], row[2]] for row in ROWS],
    "years": [[str(1959 + n / 4).removesuffix(".0"), row[2]] for n, row in enumerate(ROWS)],
    "names first": [[f"p{n}", *row] for n, row in enumerate(ROWS)],
    "blanks in the first row": [["?", "chef", "?", "low"], *ROWS],
    "a rare level first": [["44", "pilot", "81.5", "none"], *ROWS],
}


@pytest.mark.parametrize("rows", HEADERLESS.values(), ids=HEADERLESS)
@pytest.mark.parametrize("separator", [",", ", ", " ", "\t"])
def test_without_a_header_every_row_is_data(raw, rows_of, rows, separator):
    table = raw(lines(rows, separator))
    assert trimmed(rows_of(table)) == [[f"column {n + 1}" for n in range(len(rows[0]))], *rows]
    assert [notice.kind for notice in table.notices] == ["no_header"]


def test_a_remark_above_rows_with_no_header(raw):
    assert raw("|1x3 Cross validator\n" + lines(ROWS, ", ")).n_rows == len(ROWS)


@pytest.mark.parametrize("names", [NAMES, [f"column {n}" for n in range(1, 5)]], ids=str)
@pytest.mark.parametrize("n_rows", [1, 2, 12])
@pytest.mark.parametrize("width", [3, 4])
def test_a_later_file_with_no_header_has_the_training_columns(raw, rows_of, names, n_rows, width):
    rows = [row[:width] for row in ROWS[:n_rows]]
    assert rows_of(raw(lines(rows), like=Trained(names, None, names[3]))) == [names[:width], *rows]


@pytest.mark.parametrize(
    ("content", "columns", "n_rows"),
    [
        (",a\n0,x\n1,z\n", ["column 1", "a"], 2),
        (",2-9,20+\nu,43,16\nv,6,11\n", ["column 1", "2-9", "20+"], 2),
        ("a,,y\nu,v,w\nv,u,w\n", ["a", "column 2", "y"], 2),
        ("a,,,y\n1,2,3,w\n4,5,6,w\n", ["a", "column 2", "column 3", "y"], 2),
        ("y,2019,2020\nu,1,2\nv,3,4\n", ["y", "2019", "2020"], 2),
        ("0,1,2\n5,7,1\n4,2,0\n", ["0", "1", "2"], 2),
        ("0,1,y\n5.5,7,1\n4,2,0\n", ["0", "1", "y"], 2),
        ("1,2,5,10,20,y\n5.5,7,1,2,1,a\n4,2,0,3,1,b\n", ["1", "2", "5", "10", "20", "y"], 2),
        (",cm,kg\n1,58,115\n2,59,117\n3,60,120\n", ["column 1", "cm", "kg"], 3),
        ("id,R,SQL,C\n" + "1,R,,C\n2,,SQL,C\n" * 9, ["id", "R", "SQL", "C"], 18),
        ("205,17,y\n" + "0,1,a\n1,1,b\n" * 9, ["205", "17", "y"], 18),
        (
            ",pay,,rate\n,mean,max,mean\ncity,,,\nRome,1,2,7\nOslo,3,4,2\nBern,5,6,1\n",
            ["city", "pay mean", "max", "rate mean"],
            3,
        ),
        ("Other,n,Other\nu,1,v\nv,2,v\n", ["Other", "n", "Other (2)"], 2),
        ('"a" "y"\n"1" 5 "u"\n"2" 7 "v"\n', ["column 1", "a", "y"], 2),
        ("full name\nAnn Lee\nBo Chen\n", ["full name"], 2),
        ("city\nNew York\nSan Jose\nLas Vegas\n", ["city"], 3),
        (
            "full name,home town\nAnn Lee,New York\nBo Chen,San Jose\n",
            ["full name", "home town"],
            2,
        ),
        ("day time,n\n2024-01-31 10:00,1\n2024-02-01 11:00,2\n", ["day time", "n"], 2),
        ("kg;m\n1,5;2,5\n3,5;4,5\n", ["kg", "m"], 2),
        ("sex,age\nm,-\nf,30\nm,55\n", ["sex", "age"], 3),
        ("who,kg,n\nEd,no data,no data\nAl,1,2\nBo,3,4\nCy,5,6\n", ["who", "kg", "n"], 4),
        ("who,n\na,1\nb,2\nc,1\nd,2\ne,1\nf,8\n", ["who", "n"], 6),
        ("loss,n\nTotal,1\npart,2\nTotal,3\n", ["loss", "n"], 3),
        ("who,kg,n,y\nEd,TBD,absent,a\nAl,1,2,a\nBo,3,4,b\nCy,5,6,a\n", ["who", "kg", "n", "y"], 4),
        ("who,kg,n,y\nEd,<5,<1,c\nAl,1,2,a\nBo,3,4,b\nCy,5,6,a\n", ["who", "kg", "n", "y"], 4),
        ("who,kg,n,y\nEd,NA,null,c\nAl,1,2,a\nBo,3,4,b\nCy,5,6,a\n", ["who", "kg", "n", "y"], 4),
        ("who,kg,y\nEd,unknown,c\n" + "Al,1,a\nBo,3,b\n" * 9, ["who", "kg", "y"], 19),
        (
            "name,dept,role\nAnn,Board,CEO\n" + "Bo,Sales,Rep\nCy,IT,Dev\n" * 10,
            ["name", "dept", "role"],
            21,
        ),
        (
            '"Source","Survey",\n\n"Updated","2020-05-02",\n\n"Plot","Code","1990","1991",\n'
            '"North","N","1.5","",\n"South","S","2.5","3",\n',
            ["Plot", "Code", "1990", "1991"],
            2,
        ),
        (
            'Secs,Q1\nTime taken,Would you return?\n{"id":"a"},{"id":"b"}\n12,Yes\n40,No\n',
            ["Secs", "Q1"],
            2,
        ),
        ("Secs,Q1\nTime taken,Would you return?\n" + "12,Yes\n40,No\n" * 4, ["Secs", "Q1"], 8),
        (
            "Id,Like it?,Why?\n,Response,Response\n1,Yes,Price\n2,No,Size\n",
            ["Id", "Like it?", "Why?"],
            2,
        ),
        (
            "Price,Close,High\nTicker,ABC,ABC\nDate,,\n"
            + "2024-01-02,1.5,2\n2024-01-03,2.5,3\n" * 3,
            ["Price", "Close", "High"],
            6,
        ),
    ],
)
def test_odd_headers_and_odd_first_rows(raw, content, columns, n_rows):
    table = raw(content)
    assert (table.columns, table.n_rows) == (columns, n_rows)


@pytest.mark.parametrize(
    ("content", "n_rows"),
    [
        ("who,age,pay\nJo Lee,unknown,not given\n" + "Al B,20,300\nCy D,31,400\n" * 5, 11),
        (
            "ask,via,y\nWhat is a bond?,faq,money\n"
            + "Who won?,web,sport\nWho lost?,app,sport\n" * 9,
            19,
        ),
        ("Red,Blue\nRed,\n,Blue\nRed,Blue\n,Blue\nRed,\n", 5),
        (
            "who,age,y\n" + "Al Lee,20,a\nBo Chen,31,b\n" * 3 + "\nMary Ann Lee,,\nJo van Dam,,a\n",
            8,
        ),
        ("state,n,pay\nTexas,21,300\n" + "".join(f"s{n},{n},{200 + n}\n" for n in range(1, 7)), 7),
        ("id,n,y\n" + "1,2,a\n2,3,b\n" * 5 + "\n" + "B1,2,a\n" * 3, 13),
        ("id,n,y\n" + "1,2,a\n2,3,b\n" * 5 + "\n" + "B1,pending,a\n" * 3, 13),
        ("name,year,n\n" + "".join(f"p{n},2020,{n}\n" for n in range(9)) + "Max,2020,\n", 10),
        ("season,n,kg\nSummer,21,3\n" + "".join(f"s{n},{n},{n}\n" for n in range(1, 7)), 7),
        ("Sales 2024\n,x,y\nAl,,\nBo,1,2\nCy,3,4\nDi,5,6\n", 4),
        ("grade,n\n" + "Good,1\nPoor,2\nGood,3\n" * 3 + "Average,9\n", 10),
    ],
)
@pytest.mark.parametrize("like", [None, Trained()], ids=["train", "predict"])
def test_rows_that_only_look_like_margins_are_data(raw, content, n_rows, like):
    table = raw(content, like=like)
    assert (table.n_rows, table.total_rows) == (n_rows, ())


def test_a_spreadsheets_subtotals(raw, rows_of):
    content = (
        "job,n\nchef,1\nchef,2\nchef Total,3\nTotal Recall,4\nTotal Recall Total,4\nGrand Total,7\n"
    )
    assert rows_of(raw(content))[1:] == [["chef", "1"], ["chef", "2"], ["Total Recall", "4"]]


@pytest.mark.parametrize("separator", ["\t", "|"])
@pytest.mark.parametrize(
    "titles",
    [
        ['"Heroes', "Low", "Lodger", 'Single 7"', "Tonight"],
        ["Low", '"', '"', "Lodger", '"'],
        ['"Weird Al" Yankovic', "Low", 'A "B" side', "Lodger", '"Last'],
    ],
)
def test_quotes_are_text_where_every_line_is_a_whole_row(raw, rows_of, separator, titles):
    rows = [["n", "title", "y"], *([str(n), own, "ab"[n % 2]] for n, own in enumerate(titles))]
    assert rows_of(raw(lines(rows, separator))) == rows


@pytest.mark.parametrize("place", range(3))
def test_quotes_still_hold_lines_and_tabs(raw, rows_of, place):
    cells = ["a\nb", "c\n\nd\n", "e\tf", 'g "h"', "i"]
    rows = [["u", "v", "w"], *([*"12"[:place], own, *"12"[place:]] for own in cells)]
    quoted = [
        [cell if cell.isalnum() else '"' + cell.replace('"', '""') + '"' for cell in row]
        for row in rows
    ]
    assert rows_of(raw(lines(quoted, "\t"), separator="tab")) == rows


@pytest.mark.parametrize("separator", ",\t|")
def test_whatever_a_csv_writer_quotes_reads_back(raw, rows_of, separator):
    chance = random.Random(0)
    for _ in range(100):
        odd = chance.sample([separator, "\n", '"', '\\"', "  ", ", "], 2)
        cells = [
            "x" + "".join(chance.choices([*odd, "u"], k=chance.randrange(3))) + "z"
            for _ in range(24)
        ]
        rows = [["n", "a", "b"], *([str(n), *cells[2 * n : 2 * n + 2]] for n in range(12))]
        csv.writer(content := io.StringIO(), delimiter=separator).writerows(rows)
        assert rows_of(raw(content.getvalue(), separator=separator)) == rows


def test_escaped_quotes_in_cells_of_several_lines_in_any_blocks(raw, rows_of, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 100)
    rows = rows_of(raw("n,t\n" + '1,"5\\" pipe\nlong"\n' * 50))
    assert rows[1:] == [["1", '5" pipe\nlong']] * 50


def test_a_backslash_may_escape_a_quote(raw, rows_of):
    content = 't,n\n"say \\"hi\\", ok",1\n"C:\\\\",2\nplain,3\n'
    assert [row[0] for row in rows_of(raw(content))] == ["t", 'say "hi", ok', "C:\\", "plain"]
    assert rows_of(raw('t,n\n"C:\\",1\n"a\\""b",2\n'))[1:] == [["C:\\", "1"], ['a\\"b', "2"]]


@pytest.mark.parametrize("align", [str.ljust, str.rjust])
def test_aligned_cells_may_hold_spaces_or_nothing(raw, rows_of, align):
    rows = [
        ["age", "seen", "home town", "pay"],
        ["39", "2024-01-31 10:00", "New York", "250"],
        ["50", "2024-02-01 11:30", "Rio de Janeiro", None],
        ["41", "2024-02-02 12:00", "Washington, D.C.", "1280"],
    ]
    sized = (zip(row, (3, 16, 16, 4), strict=True) for row in rows)
    assert rows_of(raw(lines([[align(c or "", n) for c, n in row] for row in sized], "  "))) == rows


def test_the_flags_settle_any_other_case(raw, rows_of):
    content = "a,b\nc,d\ne,f\n1,2\n"
    assert rows_of(raw(content, header_row=2, skip_rows=1)) == [["c", "d"], ["1", "2"]]
    assert rows_of(raw(content, skip_rows=2)) == [["a", "b"], ["1", "2"]]
    assert raw(content, header_row=0).n_rows == 4
    assert raw(SAME["units"], skip_rows=0).n_rows == len(ROWS) + 1
    assert raw(HEAD + BODY * 20, skip_rows=200).n_rows == 40
    with pytest.raises(TableError, match="--skip-rows"):
        raw(content, skip_rows=9)


@pytest.mark.parametrize(
    ("content", "n_rows", "totals"),
    [
        ("who,kg\nAl,70\nBo,81\nSum,-1\n", 3, [2]),
        ("who,kg\n-,-\nAl,70\nBo,81\n", 3, []),
        ("who,kg\nAl,70\n,\nBo,81\n", 3, []),
        ("who,kg\nAl,70\nBo,81\n,\n", 3, []),
        ("who,kg\n,\nAl,70\n", 2, []),
        ("who,kg\nAl,unknown\n" + "Bo,81\n" * 5, 6, []),
        ("who,kg\nAl,70\nBo,81\nThe one who came in late and left early,\n", 3, []),
        ("who,kg\nAl,70\n\nBo,81\n,\n,\n\n", 2, []),
        ("who,kg,a,b\nAl,70,u,v\n\nAnn Mary Lee,81,,\n", 2, []),
        ("kg\n70\n\n81\n", 3, []),
        ("kg\n\n70\n81\n", 3, []),
        ('kg\n70\n81\n""\n', 3, []),
        ("kg\n-\n70\n", 2, []),
    ],
)
def test_a_file_to_predict_keeps_every_row(raw, content, n_rows, totals):
    table = raw(content, like=Trained(["who", "kg", "y"], None, "y"))
    assert (table.n_rows, list(table.total_rows)) == (n_rows, totals)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,y\n1,u\n\n2,u,9\n3,v\n", "line 4: the row has 3 cells, but the header has 2"),
        ('Title\na,b,y\n1,"x\nz",u\n2,u\n3,4,v\n', "line 5: the row has 2 cells"),
        (HEAD + BODY + "31,chef", "line 14: the row has 2 cells"),
        ('a,y\n1,"u\n2,v\n3,v\n', "line 2: a quote is not closed"),
        ('a,y\n1,u\n2,"v', "line 3: a quote is not closed"),
        ('t,n,y\na,1,u\nb,2,v\n"Untitled,3,u\nd,4,v\ne,5,u\n', "line 4: a quote is not closed"),
        (b"ARROW1\0\0", "a Feather file"),
        ("", "is empty"),
        (b"\x7fELF\0\0\1", "not a table"),
        ("<!DOCTYPE html><p>Sign in", "a web page"),
    ],
)
def test_errors_name_the_file_and_the_cause(raw, content, message):
    with pytest.raises(TableError, match=message) as raised:
        raw(content)
    assert "table.csv" in str(raised.value)
