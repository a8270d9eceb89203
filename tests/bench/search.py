#!/usr/bin/env python3
"""Times history search over 100,000 messages, as round trips to a real `retinue rpc`.

Usage: tests/bench/search.py [path to a release build of retinue]. Fails if a query's median is 50 ms or more.
"""

import itertools
import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

MESSAGES, PER_CONVERSATION, REPEATS, LIMIT_MS = 100_000, 50, 15, 50

COMMON_WORDS = "the to of and that for with report travel translate transfer budget".split()
COMMON_CHARACTERS = "的了是天气我们会议"
QUERIES = {
    "the commonest word": "the",
    "two common words": "report budget",
    "a rare word": "quokka",
    "a rare word, then the commonest": "quokka the",
    "a word being typed": "tran",
    "a phrase of common words": '"of the that"',
    "no match": "zzzzzz",
    "the commonest character": "的",
    "a two-character word": "天气",
    "two Chinese words": "天气 会议",
    "common characters never in this order": "的了的了的了的了的了",
}


class Engine:
    def __init__(self, program: str, home: str) -> None:
        self.process = subprocess.Popen(
            [program, "rpc", "--folder", home + "/.."],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "RETINUE_HOME": home},
        )

    def call(self, **command: object) -> tuple[object, float]:
        started = time.perf_counter()
        print(json.dumps({**command, "id": 1}), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            event = json.loads(line)
            assert event["type"] != "error", event
            if event["type"] == "result":
                return event["value"], (time.perf_counter() - started) * 1000
        raise SystemExit("retinue exited")

    def cpu_ms(self) -> float:
        """Unlike the round trip, this says the same on a busy machine. It is 0 anywhere but on Linux."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6

    def close(self) -> None:
        self.process.communicate()


def messages() -> Iterator[str]:
    """Two thirds English and one third Chinese, with words as unevenly frequent as in real text (Zipf's law)."""
    dice = random.Random(1)
    words = COMMON_WORDS + ["".join(dice.choices("aeioutrnslcdm", k=dice.randint(3, 9))) for _ in range(30_000)]
    characters = list(COMMON_CHARACTERS) + [chr(0x5000 + n) for n in range(3_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(MESSAGES):
        if number % 3:
            text = " ".join(dice.choices(words, cum_weights=weights, k=dice.randint(5, 90)))
        else:
            text = "".join(dice.choices(characters, cum_weights=weights[: len(characters)], k=dice.randint(8, 160)))
        yield text + (" the quokka" if number % 20_000 == 7 else "")


def fill(home: str) -> None:
    with sqlite3.connect(home + "/ledger.sqlite") as ledger:
        chats = ((f"c-{n}", f"Chat {n}") for n in range(MESSAGES // PER_CONVERSATION))
        ledger.executemany("INSERT INTO conversations VALUES (?, ?, 0, 0, '{}')", chats)
        lines = ((f"c-{n // PER_CONVERSATION}", ["person", "assistant"][n % 2], text, n) for n, text in enumerate(messages()))
        ledger.executemany("INSERT INTO lines (conversation, kind, text, at, body) VALUES (?, ?, ?, ?, '{}')", lines)
    ledger.close()


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "target/release/retinue"
    with tempfile.TemporaryDirectory() as scratch:
        home = scratch + "/home"
        Engine(program, home).close()
        fill(home)
        engine = Engine(program, home)
        hits, took = engine.call(type="search_history", query="quokka")
        assert len(hits) == MESSAGES // 20_000
        print(f"indexing {MESSAGES:,} messages from nothing: {took / 1000:.1f} s, CPU {engine.cpu_ms() / 1000:.1f} s")
        slowest = 0.0
        for name, query in QUERIES.items():
            before = engine.cpu_ms()
            runs = [engine.call(type="search_history", query=query) for _ in range(REPEATS)]
            times = [took for _, took in runs]
            median, cpu = statistics.median(times), (engine.cpu_ms() - before) / REPEATS
            slowest = max(slowest, median)
            print(f"{name:40}{len(runs[0][0]):3} hits, median {median:5.1f}, worst {max(times):5.1f}, CPU {cpu:5.1f} ms")
        engine.close()
    sys.exit(slowest >= LIMIT_MS)


if __name__ == "__main__":
    main()
