#!/usr/bin/env python3
"""Print each column's type, missing values, distinct values and range."""

import argparse
import csv
import json
import re
import sys

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")


def read_table(path, delimiter):
    with open(path, encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, delimiter=delimiter)
        rows = [(reader.line_num, row) for row in reader if row]
    if not rows:
        raise ValueError("the file is empty")
    header = rows[0][1]
    for line, row in rows:
        if len(row) != len(header):
            raise ValueError(f"line {line} has {len(row)} fields, but the header has {len(header)}")
    return header, [row for _, row in rows[1:]]


def profile(name, cells):
    values = [cell.strip() for cell in cells if cell.strip()]
    column = {"name": name, "type": "text", "missing": len(cells) - len(values), "distinct": len(set(values))}
    if values and all(NUMBER.fullmatch(value) for value in values):
        numbers = [float(value) if "." in value else int(value) for value in values]
        column.update(type="number", distinct=len(set(numbers)), min=min(numbers), max=max(numbers))
    return column


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--delimiter", default=",")
    parser.add_argument("--json", action="store_true", help="print JSON")
    args = parser.parse_args()
    try:
        header, rows = read_table(args.file, args.delimiter)
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(f"ERROR: {args.file}: {error}")

    columns = [profile(name, [row[index] for row in rows]) for index, name in enumerate(header)]
    if args.json:
        print(json.dumps({"rows": len(rows), "columns": columns}, ensure_ascii=False, indent=2))
        return
    print(f"{len(rows)} rows")
    for column in columns:
        span = ", {min} to {max}" if column["type"] == "number" else ""
        print(("{name}: {type}, {missing} missing, {distinct} distinct" + span).format(**column))


if __name__ == "__main__":
    main()
