"""Fill the marked tables in docs/ from result files.

    make docs-tables RESULTS="papers=/runs/papers/results public=/runs/public/results"

Each RUN=FOLDER names the results of config/RUN.yaml, or the `seeds` of docs/studies/README.md. A
table is refreshed if all the runs that it reads are given. A page asks for one in SQLite:

    <!-- table
    SELECT method AS Method, f1 AS [F1:.2f], false_alarm_rate AS [False alarms:.1%]
    FROM [scoreboard/studies/scoreboard/detectors.csv] WHERE analysis = 'skab'
    -->
    <!-- end -->

- A source is [RUN/PATH], a CSV or JSON file. JSON gives one row, with columns like [shap.unit];
  of a list it gives the length.
- A PATH with `*` stacks its files, and a RUN given several times stacks its folders. The columns
  `analysis` and `run` (0, 1, ...) tell the rows apart.
- A header may end in `:` and a Python format. Without one, a column with fractions gets `.2f`
  or the format after `<!-- table`. Within text, fmt(value, '.1%') does the same.
- Put odd names in brackets: SQLite takes a mistyped name in double quotes for text.

The end mark gets a checksum of the query and the table, so that a test notices an edit to either.
"""

import hashlib
import json
import re
import sqlite3
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).parent
BLOCK = re.compile(
    r"^(?P<head><!-- table ?(?P<form>\S*)\n(?P<query>(?:(?!<!--).)*?)\n-->\n)"
    r"(?P<table>(?:\|[^\n]*\n|\n)*)<!-- end ?(?P<seal>\w*) -->",
    re.DOTALL | re.MULTILINE,
)
SOURCE = re.compile(r"\[([\w-]+)/([^\]]+\.(?:csv|json))\]")
Runs = Mapping[str, Sequence[Path]]


def seal(head: str, table: str) -> str:
    return hashlib.sha256((head + table).encode()).hexdigest()[:8]


def faults(page: str) -> list[str]:
    """What is wrong with a page's tables, as far as can be told without results."""
    blocks = list(BLOCK.finditer(page))
    found = []
    if 2 * len(blocks) != len(re.findall(r"<!-- (?:table|end)\b", page)):
        found.append("a table's marks are incomplete, or hold more than a table")
    for block in blocks:
        line = page.count("\n", 0, block.start()) + 1
        if not SOURCE.search(block["query"]):
            found.append(f"the table at line {line} has no source")
        elif block["seal"] != seal(block["head"], block["table"]):
            found.append(f"the table at line {line} was edited: run `make docs-tables`")
    return found


def fill(page: str, runs: Runs) -> str:
    def refreshed(block: re.Match[str]) -> str:
        sources = set(SOURCE.findall(block["query"]))
        needed = {run for run, _ in sources}
        if missing := needed - set(runs):
            if missing < needed:
                print(f"Left as it is, for want of {', '.join(missing)}: {min(sources)[1]}")
            return block[0]
        with closing(sqlite3.connect(":memory:")) as database:
            database.create_function("fmt", 2, _cell)
            for run, path in sources:
                _read(runs[run], path).to_sql(f"{run}/{path}", database, index=False)
            rows = pd.read_sql(block["query"], database)
        if rows.empty:
            raise ValueError(f"no rows for {block['query']}")
        table = f"\n{_markdown(rows, block['form'] or '.2f')}\n"
        return f"{block['head']}{table}<!-- end {seal(block['head'], table)} -->"

    return BLOCK.sub(refreshed, page)


def _read(folders: Sequence[Path], pattern: str) -> pd.DataFrame:
    tables = []
    for run, folder in enumerate(folders):
        for path in sorted(folder.glob(pattern)):
            if path.suffix == ".json":
                table = pd.json_normalize(json.loads(path.read_bytes()))
                table = table.map(lambda cell: len(cell) if isinstance(cell, list) else cell)
            else:
                table = pd.read_csv(path)
            marks = {"run": run, "analysis": path.relative_to(folder).parts[:2][-1]}
            tables.append(table.assign(**{k: v for k, v in marks.items() if k not in table}))
    if not tables:
        raise ValueError(f"there is no {folders[0] / pattern}")
    return pd.concat(tables, ignore_index=True)


def _cell(value: object, form: str) -> str:
    if pd.isna(value):
        return ""
    return value if isinstance(value, str) else format(value, form)


def _markdown(rows: pd.DataFrame, default: str) -> str:
    columns = []
    for header, values in rows.items():
        named = re.fullmatch(r"(.*):([,+]*(?:\.\d+)?[efg%]?)", str(header))
        numbers = [value for value in values.dropna() if not isinstance(value, str)]
        whole = all(float(value).is_integer() for value in numbers)
        name, form = named.groups() if named else (str(header), ",.0f" if whole else default)
        cells = [name, "---:" if numbers else "---", *(_cell(value, form) for value in values)]
        columns.append([cell.replace("|", r"\|") for cell in cells])
    return "".join(f"| {' | '.join(row)} |\n" for row in zip(*columns, strict=True))


def main(arguments: Sequence[str]) -> None:
    if not arguments or not all("=" in argument for argument in arguments):
        sys.exit(__doc__)
    runs: dict[str, list[Path]] = {}
    for name, folder in (argument.split("=", 1) for argument in arguments):
        runs.setdefault(name, []).append(Path(folder).expanduser())
    problems = []
    for path in sorted(DOCS.rglob("*.md")):
        page = path.read_text("utf-8")
        try:
            filled = fill(page, runs)
        except (ValueError, pd.errors.DatabaseError) as error:
            problems.append(f"{path}: {error}")
            continue
        problems += [f"{path}: {fault}" for fault in faults(filled)]
        if filled != page:
            path.write_text(filled, "utf-8")
            print(f"Refreshed {path}")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
