#!/usr/bin/env python3
"""Checks src/catalog.txt against the price table in a litellm wheel.

    pip download --no-deps litellm==1.115.1 && python3 check_prices.py litellm-*.whl
"""

import json
import math
import re
import sys
import zipfile
from pathlib import Path

PREFIXES = {"gemini": "gemini/", "deepseek": "deepseek/", "kimi": "moonshot/", "glm": "zai/", "qwen": "dashscope/"}
RATES = ["input_cost_per_token", "output_cost_per_token", "cache_read_input_token_cost", "cache_creation_input_token_cost"]


def theirs(entry: dict) -> list[float]:
    base, *tiers = entry.get("tiered_pricing") or [entry]
    facts = [entry["max_input_tokens"], entry["max_output_tokens"], bool(entry.get("supports_vision"))]
    facts += [(base.get(rate) or base[RATES[0]]) * 1e6 for rate in RATES]
    for tier in tiers:
        facts += [tier["range"][0], tier[RATES[0]] * 1e6, tier[RATES[1]] * 1e6]
    for name in entry:
        if above := re.fullmatch(r"input_cost_per_token_above_(\d+)k_tokens", name):
            facts += [int(above[1]) * 1000, entry[name] * 1e6, entry[name.replace("input", "output")] * 1e6]
    return facts


def ours(words: list[str]) -> list[float]:
    rates = [words[2] if rate == "-" else rate for rate in words[2:6]]
    tiers = [number for note in words[6:] if ":" in note for number in re.split("[:/]", note)]
    return [float(fact) for fact in [*words[:2], "sees" in words, *rates, *tiers]]


def main(wheel: str) -> int:
    table = json.loads(zipfile.ZipFile(wheel).read("litellm/model_prices_and_context_window_backup.json"))
    prefix, checked, wrong = "", 0, 0
    for line in (Path(__file__).parent / "../src/catalog.txt").read_text().splitlines():
        if line.startswith("["):
            prefix = PREFIXES.get(line.strip("[]"), "")
        elif line and not line.startswith("#"):
            name, *words = line.split()
            listed = theirs(table[prefix + name]) if prefix + name in table else []
            checked += 1
            if len(listed) != len(ours(words)) or not all(map(math.isclose, listed, ours(words))):
                wrong += 1
                print(f"{name}: ours {ours(words)}, litellm's {listed}")
    print(f"{checked} models checked, {wrong} differ")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
