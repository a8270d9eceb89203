#!/usr/bin/env python3
"""Times making a 30-slide deck and reading a 300-page PDF, from process start to answer.

Usage: .venv/bin/python tests/bench/documents.py [FOLDER_OF_RELEASE_BINARIES]    (on Linux, after `make test-full`)

The deck is the sample's slides over again: 8 charts, 2 tables and notes. The PDF is read twice, once with a photo-sized
picture on every page. Memory is the peak resident size of the child, with the PDF not yet in the page cache.
"""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from reportlab import rl_config
from reportlab.pdfgen.canvas import Canvas

RUNS = 5
ROOT = Path(__file__).parents[2]
PROGRAM = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "target/release") / "retinue-documents"


def evict(path):
    """Cached parts of a mapped file count as resident even if they are never read, so each run starts cold."""
    with open(path) as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure(label, job, request):
    rows = []
    for _ in range(RUNS):
        if "path" in request:
            evict(request["path"])
        start = time.perf_counter()
        # GNU time, because a child forked from Python would count Python's memory as its own.
        command = ["/usr/bin/time", "--format", "%U %S %M", PROGRAM, job]
        done = subprocess.run(command, input=json.dumps(request, default=str), capture_output=True, text=True, check=True)
        user, system, kib = map(float, done.stderr.split()[-3:])
        rows.append((time.perf_counter() - start, user + system, kib / 1024))
    seconds, cpu, mib = map(statistics.median, zip(*rows))
    print(f"{label:46} {seconds:6.3f} s  {cpu:5.2f} s CPU  {mib:5.1f} MiB")
    return json.loads(done.stdout)["ok"]


def write_pdf(path, with_pictures):
    rl_config.useA85 = 0
    pick, canvas = random.Random(1), Canvas(str(path))
    words = "sales rose in every region while costs fell and the board approved the plan".split()
    photo = path.with_suffix(".jpg")
    Image.frombytes("RGB", (700, 700), pick.randbytes(700 * 700 * 3)).save(photo)
    for page in range(1, 301):
        if with_pictures:
            # Under a name of its own, each picture is stored again.
            own = photo.with_stem(f"photo{page}")
            own.hardlink_to(photo)
            canvas.drawImage(str(own), 400, 20, 60, 60)
        for line in range(45):
            canvas.drawString(60, 780 - line * 15, f"Page {page}: " + " ".join(pick.choices(words, k=12)))
        canvas.showPage()
    canvas.save()


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    slides = json.loads((ROOT / "tests/documents/samples/deck.json").read_text())["slides"]
    slides = list(itertools.islice(itertools.cycle(slides), 30))
    Image.new("RGB", (1440, 960), "navy").save(folder / "picture.png")
    request = {"output": folder / "deck.pptx", "slides": slides, "pictures": {"harbour.svg": folder / "picture.png"}}
    assert measure("30-slide deck", "deck", request).startswith("30 slides")
    for with_pictures in False, True:
        pdf = folder / f"{with_pictures}.pdf"
        write_pdf(pdf, with_pictures)
        label = f"300-page PDF of {pdf.stat().st_size / 2**20:.1f} MiB, pages 145 to 150"
        assert "Page 150:" in measure(label, "read", {"path": pdf, "page": 25})["text"]
