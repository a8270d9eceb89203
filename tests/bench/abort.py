#!/usr/bin/env python3
"""How long Stop takes while at least 64 agents run. Linux only.

usage: tests/bench/abort.py [RETINUE]      (default: target/release/retinue)

Half of the agents hold a model stream open. The others run a command with three children that ignore SIGTERM, two of
them detached. Each figure runs from writing `abort` until the kernel reports the connection closed, or the last of the
children gone. It exits 1 if any took over 100 ms.
"""

import json
import os
import queue
import random
import re
import select
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

RUNNING, STOPPED, LIMIT_MS = 64, 20, 100
TASKS = [f"{'shell' if number % 2 else 'stream'}-{number}" for number in range(RUNNING + STOPPED)]
MARK = f"300.{random.randrange(10**6):06}"
streams: dict[str, socket.socket] = {}


def call(name: str, arguments: dict) -> dict:
    return {"index": 0, "id": "call", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def duration(task: str) -> str:
    """Each task's children sleep for a time of their own, by which they are found."""
    return f"{MARK}{TASKS.index(task):03}"


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        if any(tool["function"]["name"] == "delegate" for tool in request["tools"]):
            first = all(message["role"] != "assistant" for message in request["messages"])
            tasks = [{"task": task, "role": "developer", "read_only": True} for task in TASKS]
            return self.reply({"tool_calls": [call("delegate", {"tasks": tasks})]} if first else {"content": "On it."})
        task = re.findall(r"(?:shell|stream)-\d+", json.dumps(request["messages"][1]))[0]
        if task.startswith("shell"):
            sleep = f"sleep {duration(task)}"
            command = f"trap '' TERM HUP; (setsid {sleep} &); (setsid nohup {sleep} >/dev/null 2>&1 &); {sleep}"
            return self.reply({"tool_calls": [call("shell", {"command": command})]})
        self.chunk({"content": "Thinking"}, None)
        streams[task] = self.connection
        threading.Event().wait()

    def chunk(self, delta: dict, finish: str | None) -> None:
        body = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        self.wfile.write(f"data: {json.dumps(body)}\n\n".encode())

    def reply(self, delta: dict) -> None:
        self.chunk(delta, "tool_calls" if "tool_calls" in delta else "stop")
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_: object) -> None:
        pass


def sleepers() -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            words = path.read_bytes().decode(errors="replace").split("\0")
        except OSError:
            continue
        if words[0] == "sleep" and words[1].startswith(MARK):
            found.setdefault(words[1], []).append(int(path.parent.name))
    return found


def measure(retinue: subprocess.Popen) -> bool:
    tickets: queue.Queue[tuple[str, str]] = queue.Queue()

    def listen() -> None:
        for event in map(json.loads, retinue.stdout):
            if event["type"] == "ticket" and event["status"] == "working":
                tickets.put((event["task"], event["ticket"]))
            elif event["type"] == "idle":
                return

    def stop(command: dict, tasks: list[str]) -> float:
        ends = [streams[task].fileno() for task in tasks if task in streams]
        ends += [os.pidfd_open(pid) for task in tasks for pid in children.get(duration(task), [])]
        start = time.perf_counter()
        print(json.dumps(command), file=retinue.stdin, flush=True)
        for end in ends:
            assert select.select([end], [], [], 30)[0], f"{command} left something running"
        return (time.perf_counter() - start) * 1000

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    print(json.dumps({"type": "send", "text": "Go."}), file=retinue.stdin, flush=True)
    ids = dict(tickets.get(timeout=60) for _ in TASKS)
    deadline = time.monotonic() + 60
    while len(streams) + sum(len(pids) == 3 for pids in sleepers().values()) < len(TASKS):
        assert time.monotonic() < deadline, "not every agent started"
        time.sleep(0.2)
    children = sleepers()

    times: dict[str, list[float]] = {"stream": [], "shell": []}
    for task in TASKS[:STOPPED]:
        time.sleep(0.2)
        times[task.split("-")[0]].append(stop({"type": "abort", "ticket": ids[task]}, [task]))
    for kind, label in [("stream", "model connection closed"), ("shell", "process tree gone")]:
        print(f"{label}: median {statistics.median(times[kind]):.1f} ms, worst {max(times[kind]):.1f} ms")
    print(f"Stop all, for the other {RUNNING}: {stop({'type': 'abort_all'}, TASKS[STOPPED:]):.1f} ms")
    listener.join(30)
    return max(times["stream"] + times["shell"]) <= LIMIT_MS


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[2] / "target/release/retinue"
    ThreadingHTTPServer.request_queue_size = 256
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        Path(home, "config.toml").write_text(f"[agents]\nmax_parallel = {len(TASKS)}\n")
        url = f"http://127.0.0.1:{server.server_port}/v1"
        model = {"RETINUE_BASE_URL": url, "RETINUE_MODEL": "bench", "RETINUE_API_KEY": "bench", "RETINUE_HOME": home}
        command = [program, "rpc", "--folder", folder, "--mode", "auto"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | model) as retinue:
            try:
                in_time = measure(retinue)
            finally:
                retinue.kill()
    sys.exit(0 if in_time else 1)


if __name__ == "__main__":
    main()
