#!/usr/bin/env python3
"""The built-in model's speed beside llama.cpp's own llama-bench, on the same file with the same threads.

usage: builtin_speed.py RETINUE_LOCAL MODEL.gguf [LLAMA_BENCH] [THREADS]

Prints tokens a second for reading a prompt and for writing. `fresh` is text that the prompt gives no clue to, as
llama-bench measures it; `copied` repeats the prompt, as paths, quotations and much of a call do.
"""
import json
import os
import subprocess
import sys

PASSAGE = (
    "The ferry left at dawn with nine passengers, a crate of lemons and one nervous goat. By noon the wind had turned, "
    "and the captain, who trusted neither charts nor forecasts, steered for an island that only he remembered. "
)
program, model, peer, threads = sys.argv[1:] + [None, "1"][len(sys.argv) - 3 :]
as_retinue_does = {**os.environ, "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
child = subprocess.Popen([program, "serve"], env=as_retinue_does, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
print(json.dumps({"file": model, "context_tokens": 8192, "threads": int(threads)}), file=child.stdin, flush=True)


def generate(text, max_tokens, grammar=None):
    order = {"turns": [{"role": "user", "text": text}], "max_tokens": max_tokens, "grammar": grammar}
    print(json.dumps({"generate": order}), file=child.stdin, flush=True)
    for line in child.stdout:
        news = json.loads(line)["news"]
        if news != "alive" and "text" not in news:
            return news["done"]


def writing_speed(tally):
    # The first token comes of reading the prompt.
    return (tally["output"] - 1) / tally["writing_seconds"]


generate("Warm up.", 4)
prompt = generate(PASSAGE * 2, 1)
prompt_tokens = prompt["input"] - prompt["reused"]
fresh = generate("Tell a long story.", 48, "root ::= [^\\x00] root")
copied = generate(f"Repeat this: {PASSAGE}", 48, f"root ::= {json.dumps(PASSAGE)}")
child.stdin.close()
child.wait()
print(
    f"retinue-local  prompt {prompt_tokens / prompt['reading_seconds']:6.1f}"
    f"  fresh {writing_speed(fresh):6.1f}  copied {writing_speed(copied):6.1f}"
)
if peer:
    # Each test starts as deep in the context as ours did.
    def bench(read, write, depth):
        options = ["-m", model, "-t", threads, "-p", read, "-n", write, "-d", depth, "-r", 1, "-o", "json"]
        return json.loads(subprocess.run([peer, *map(str, options)], capture_output=True, check=True).stdout)[0]

    reading, writing = bench(prompt_tokens, 0, prompt["reused"]), bench(0, 48, fresh["input"])
    print(f"llama-bench    prompt {reading['avg_ts']:6.1f}  fresh {writing['avg_ts']:6.1f}")
