#!/usr/bin/env python3
"""How often the assistant gives a request to the right specialist, or rightly answers it herself.

usage: routing.py RETINUE REQUESTS.jsonl

RETINUE_HOME must hold an installed model that is the default. Each line of REQUESTS.jsonl has a `request` and a
`role`, which is null where she should answer. Each request gets a new conversation, and counts by the first
task that she opens; that task and her reply are then stopped. A call that the engine refuses counts as malformed.
routing-tuning.jsonl, beside this file, holds the model-labelled requests that the prompt was tuned on.
"""
import itertools
import json
import subprocess
import sys
import tempfile

program, requests = sys.argv[1:]
folder = tempfile.TemporaryDirectory()
engine = subprocess.Popen([program, "rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
ids = itertools.count()


def send(kind, **fields):
    command = {"type": kind, "id": next(ids), **fields}
    print(json.dumps(command), file=engine.stdin, flush=True)
    return command["id"]


def wait(matches):
    return next(event for event in map(json.loads, engine.stdout) if matches(event))


def run(kind, **fields):
    sent = send(kind, **fields)
    return wait(lambda event: event.get("id") == sent).get("value")


def route(request):
    """Returns the role, her reply if she gave one instead, and how many calls came to nothing before that."""
    conversation = run("new_conversation", folder=folder.name, mode="ask")["conversation"]
    send("send", conversation=conversation, text=request)
    event = wait(lambda event: event["type"] in ("ticket", "reply", "error") and event["conversation"] == conversation)
    calls = [call for call in run("model_calls", conversation=conversation) if call["who"] == "assistant"]
    run("delete_conversation", conversation=conversation)
    if event["type"] == "error":
        return "error", event["message"], 1
    return event.get("role"), event.get("text", ""), len(calls) - 1


right = malformed = 0
with open(requests, encoding="utf-8") as lines:
    cases = [json.loads(line) for line in lines]
for case in cases:
    role, reply, wasted = route(case["request"])
    right += role == case["role"]
    malformed += max(wasted, 0)
    verdict = "right" if role == case["role"] else f"WRONG, not {case['role']}"
    print(f"{verdict}: {case['request']} -> {role or repr(reply)}", flush=True)
print(f"{right} of {len(cases)} right ({right / len(cases):.0%}), {malformed} malformed calls")
engine.stdin.close()
engine.wait()
