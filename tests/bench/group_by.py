#!/usr/bin/env python3
"""Times a group-by over a million-row CSV, from process start to answer, in Retinue and in pandas.

Usage: group_by.py [FOLDER_OF_RELEASE_BINARIES]    (on Linux, with a Python that has pandas)

It runs `retinue tool query_table` if that is built, and else the child program alone. Memory is the peak resident
size of the largest process. The answers must agree.
"""

import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS = 1_000_000
RUNS = 5
CASES = {
    "8 regions": ("region", '"region"'),
    "50,000 customers": ("customer", '"customer"'),
    "region and day": ("region, day", '["region", "day"]'),
}
PANDAS = """
import sys, pandas
table = pandas.read_csv(sys.argv[1], {options})
table.groupby({keys}).amount.agg(["sum", "count"]).nlargest(5, "sum").to_csv(sys.stdout)
"""


def write_table(path):
    pick = random.Random(1)
    regions = ["North", "South", "East", "West", "Centre", "Coast", "Islands", "Highlands"]
    with path.open("w") as file:
        file.write("id,day,region,product,customer,units,amount\n")
        for row in range(ROWS):
            day = f"2024-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}"
            file.write(
                f"{row},{day},{pick.choice(regions)},Item {pick.randrange(200)},C{pick.randrange(50_000)},"
                f"{pick.randint(1, 20)},{pick.randrange(100_000) / 100:.2f}\n"
            )


def measure(command, request, home):
    """Seconds, CPU seconds, peak MiB and output of one run."""
    start = time.perf_counter()
    environment = {**os.environ, "RETINUE_HOME": str(home)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as child:
        child.stdin.write(request)
        child.stdin.close()
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, output
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def answer(output):
    text = json.loads(output)["ok"] if output.lstrip().startswith("{") else output
    return [(*row[:-2], round(float(row[-2]), 2), row[-1]) for row in csv.reader(text.strip().splitlines()[1:])]


def main():
    binaries = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[2] / "target/release")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "folder")
        folder.mkdir()
        table = folder / "sales.csv"
        write_table(table)
        print(f"{ROWS:,} rows, {table.stat().st_size / 1e6:.0f} MB; medians of {RUNS} alternating runs")
        for case, (columns, keys) in CASES.items():
            sql = f"SELECT {columns}, sum(amount) AS s, count(*) FROM data GROUP BY {columns} ORDER BY s DESC LIMIT 5"
            request = json.dumps({"path": str(table), "sql": sql})
            if (binaries / "retinue").exists():
                ours = {"retinue tool": ([binaries / "retinue", "tool", "query_table", request, "--folder", folder], "")}
            else:
                ours = {"retinue-tables": ([binaries / "retinue-tables", "query"], request)}
            needed = f"usecols={[*columns.split(', '), 'amount']}"
            rivals = ours | {
                name: ([sys.executable, "-c", PANDAS.format(options=options, keys=keys), table], "")
                for name, options in [("pandas", ""), ("pandas, usecols", needed)]
            }
            rounds = [[measure(*rival, Path(scratch, "home")) for rival in rivals.values()] for _ in range(RUNS)]
            assert all(answer(run[3]) == answer(rounds[0][1][3]) for run in rounds[0]), rounds[0]
            for name, runs in zip(rivals, zip(*rounds)):
                seconds, cpu, memory = (statistics.median(run[index] for run in runs) for index in range(3))
                print(f"{case:18}{name:17}{seconds:6.2f} s {cpu:6.2f} s of CPU {memory:5.0f} MiB")


if __name__ == "__main__":
    main()
