"""Running Retinue's document jobs and LibreOffice, for the independent checks."""

import json
import subprocess
import xml.etree.ElementTree as tree
from pathlib import Path

from openxml_audit import OpenXmlValidator

SAMPLES = Path(__file__).parent / "samples"
PICTURES = {"harbour.svg": SAMPLES / "harbour.svg"}


def sample(name):
    text = (SAMPLES / name).read_text(encoding="utf-8")
    return json.loads(text) if name.endswith(".json") else text


def run_job(program, name, **request):
    """The job's answer. A refusal is a ValueError."""
    done = subprocess.run([program, name], input=json.dumps(request, default=str), capture_output=True, text=True)
    answer = json.loads(done.stdout.splitlines()[-1])
    if "error" in answer:
        raise ValueError(answer["error"])
    return answer["ok"]


def convert(kind, files, folder):
    """Has LibreOffice open the files and save them into `folder`."""
    profile = f"-env:UserInstallation={(files[0].parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=900)
    return [folder / f"{file.stem}.{kind}" for file in files]


def schema_faults(path):
    return {f"{error.part_uri}: {error.description}" for error in OpenXmlValidator().validate(path).errors}


def pdf_pages(path):
    """Each page's text according to Poppler."""
    return subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True).split("\f")[:-1]


def pdf_words(path):
    """For each page, its words with their left, top, right and bottom in points."""
    page_list = tree.fromstring(subprocess.check_output(["pdftotext", "-bbox", path, "-"])).findall(".//{*}page")
    box = ("xMin", "yMin", "xMax", "yMax")
    return [[(word.text, *(float(word.get(side)) for side in box)) for word in page] for page in page_list]
