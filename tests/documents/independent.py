#!/usr/bin/env python3
"""Checks Retinue's documents against programs that share no code with it.

Usage: independent.py PATH_OF_retinue-documents [FOLDER_TO_KEEP_THE_FILES_IN [TEST...]]
"""

import datetime
import functools
import random
import re
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
from pptx.util import Pt
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas
from support import PICTURES, convert, pdf_pages, pdf_words, run_job, sample, schema_faults

job = functools.partial(run_job, sys.argv[1])
scratch = tempfile.TemporaryDirectory()
OUT = Path(sys.argv[2] if len(sys.argv) > 2 else scratch.name).resolve()
OUT.mkdir(exist_ok=True)
SEED = random.randrange(1 << 32)
WORDS = "the market for short video grew quickly while Western advertising budgets moved slowly in 2025".split()


def read(path):
    return job("read", path=path)["text"]


def squeeze(text):
    return re.sub(r"\s+", "", text)


class Decks(unittest.TestCase):
    def test_every_kind_of_slide_opens_with_its_content(self):
        choices = [("deck", "harbor"), ("deck", "midnight"), ("deck", "paper"), ("deck-zh", "forest")]
        files = [OUT / f"{name}-{theme}.pptx" for name, theme in choices]
        for (name, theme), file in zip(choices, files):
            job("deck", output=file, theme=theme, pictures=PICTURES, **sample(f"{name}.json"))
        for (name, _), file, pdf in zip(choices, files, convert("pdf", files, OUT)):
            self.assertEqual(schema_faults(file), set())
            described = sample(f"{name}.json")["slides"]
            for wanted, slide, page in zip(described, pptx.Presentation(file).slides, pdf_pages(pdf), strict=True):
                if "title" in wanted:
                    self.assertEqual(slide.shapes.title.text, wanted["title"])
                    self.assertIn(squeeze(wanted["title"]), squeeze(page))
                if "notes" in wanted:
                    self.assertEqual(slide.notes_slide.notes_text_frame.text, wanted["notes"])
                if "chart" in wanted:
                    (chart,) = (shape.chart for shape in slide.shapes if shape.has_chart)
                    found = [{"name": one.name, "values": list(one.values)} for one in chart.plots[0].series]
                    self.assertEqual(found, wanted["chart"]["series"])
                if "table" in wanted:
                    (table,) = (shape.table for shape in slide.shapes if shape.has_table)
                    found = [[cell.text for cell in row.cells] for row in table.rows]
                    self.assertEqual(found, [list(map(str, row)) for row in wanted["table"]])

    def test_every_kind_of_chart_is_valid(self):
        series = [{"name": "A", "values": [3, None, 5]}, {"name": "B", "values": [1, 2, 4.5]}]
        kinds = ["column", "bar", "line", "area", "scatter", "pie", "doughnut"]
        common = {"title": "T", "subtitle": "S", "categories": [1, 2, 3], "x_label": "X", "y_label": "Y", "prefix": "$"}
        charts = [{"kind": kind, "series": series[-1 if kind in kinds[5:] else 0 :], **common} for kind in kinds]
        charts += [{**chart, "stacked": True} for chart in charts[:4]]
        job("deck", output=OUT / "charts.pptx", slides=[{"title": one["kind"], "chart": one} for one in charts])
        self.assertEqual(schema_faults(OUT / "charts.pptx"), set())

    def test_the_most_text_that_is_accepted_stays_inside_its_box(self):
        pick = random.Random(SEED)
        forms = [
            lambda text: {"bullets": [text] * 4},
            lambda text: {"columns": [{"heading": "Head", "text": text}] * 3},
            lambda text: {"steps": [{"heading": "Head", "text": text}] * 4},
            lambda text: {"table": [["Head"] * 3] + [["Row", text, text]] * 3},
        ]
        files = []
        for theme, units, joint in [("harbor", WORDS, " "), ("ink", WORDS, " "), ("coral", "短视频出海增长，", "")]:
            file, slides = OUT / f"full-{theme}.pptx", []
            for form in forms:
                words, fits, overflows = pick.choices(units, k=256), 1, 256
                while overflows - fits > 1:
                    count = (fits + overflows) // 2
                    try:
                        job("deck", output=file, theme=theme, slides=[{"title": "T", **form(joint.join(words[:count]))}])
                        fits = count
                    except ValueError:
                        overflows = count
                slides.append({"title": "T", **form(joint.join(words[:fits]))})
            job("deck", output=file, theme=theme, slides=slides)
            # With automatic shrinking off, LibreOffice cannot hide an overflow.
            deck = pptx.Presentation(file)
            for shape in (shape for slide in deck.slides for shape in slide.shapes if shape.has_text_frame):
                shape.text_frame.auto_size = pptx.enum.text.MSO_AUTO_SIZE.NONE
            deck.save(file)
            files.append(file)
        for file, pdf in zip(files, convert("pdf", files, OUT)):
            for number, (slide, words) in enumerate(zip(pptx.Presentation(file).slides, pdf_words(pdf)), 1):
                boxes = [[side / Pt(1) for side in (s.left, s.top, s.width, s.height)] for s in slide.shapes]
                for word, _, top, right, bottom in words:
                    inside = (x < right <= x + w + 16 and y - 4 <= top and bottom <= y + h + 4 for x, y, w, h in boxes)
                    self.assertTrue(any(inside), f"{word} on slide {number} of {file.name}, seed {SEED}")

    def test_another_programs_deck_is_edited_and_serves_as_a_template(self):
        deck, theirs, edited = pptx.Presentation(), OUT / "theirs.pptx", OUT / "theirs-edited.pptx"
        for title in "One", "Two", "Three":
            slide = deck.slides.add_slide(deck.slide_layouts[1])
            slide.shapes.title.text, slide.placeholders[1].text = title, f"About {title}\nMore"
        deck.save(theirs)
        edits = [
            {"op": "set_text", "slide": 2, "shape": 3, "text": "Short\n  Inner"},
            {"op": "set_notes", "slide": 2, "text": "Say this"},
            {"op": "add_slide", "after": 1, "content": sample("deck.json")["slides"][4] | {"title": "Chart"}},
            {"op": "delete_slide", "slide": 3},
        ]
        job("edit", path=theirs, output=edited, edits=edits)
        slides = pptx.Presentation(edited).slides
        self.assertEqual([slide.shapes.title.text for slide in slides], ["One", "Chart", "Two"])
        paragraphs = slides[2].placeholders[1].text_frame.paragraphs
        self.assertEqual([(one.level, one.text) for one in paragraphs], [(0, "Short"), (1, "Inner")])
        self.assertEqual(slides[2].notes_slide.notes_text_frame.text, "Say this")
        self.assertEqual(*(zipfile.ZipFile(file).read("ppt/slides/slide1.xml") for file in (theirs, edited)))

        reused = OUT / "theirs-reused.pptx"
        job("deck", output=reused, template=theirs, pictures=PICTURES, slides=sample("deck.json")["slides"])
        for file in edited, reused:
            self.assertLessEqual(schema_faults(file), schema_faults(theirs))
        self.assertEqual([len(pdf_pages(pdf)) for pdf in convert("pdf", [edited, reused], OUT)], [3, 12])


class Documents(unittest.TestCase):
    def test_word_files_and_pdfs_open_with_their_content(self):
        files = []
        for name, theme, phrase in [("report", "paper", "little new capital"), ("report-zh", "forest", "新增投入很少")]:
            word, pdf = OUT / f"{name}.docx", OUT / f"{name}-direct.pdf"
            for output in word, pdf:
                job("document", output=output, markdown=sample(f"{name}.md"), theme=theme, pictures=PICTURES)
            self.assertEqual(schema_faults(word), set())
            self.assertIn(squeeze(phrase), squeeze("".join(pdf_pages(pdf))))
            document = docx.Document(word)
            styles = {paragraph.style.name for paragraph in document.paragraphs}
            self.assertLessEqual({"Title", "Heading 1", "Heading 2", "List Bullet", "List Number"}, styles)
            self.assertEqual(document.tables[0].cell(2, 2).text, "15.4%")
            files.append(word)
        for pdf in convert("pdf", files, OUT):
            self.assertIn("15.4%", "".join(pdf_pages(pdf)))

    def test_the_contents_give_the_pages_that_libreoffice_finds(self):
        pick, file = random.Random(1), OUT / "long.docx"
        prose = lambda: "\n\n".join(" ".join(pick.choices(WORDS, k=pick.randint(30, 120))) for _ in range(5))
        job("document", output=file, markdown="# Long\n\n" + "".join(f"## Part {n}x\n\n{prose()}\n\n" for n in range(20)))
        self.assertEqual(schema_faults(file), set())
        pages = pdf_pages(convert("pdf", [file], OUT)[0])
        listed = re.findall(r"(Part \d+x)\t(\d+)", read(file))
        errors = [int(page) - max(n for n, text in enumerate(pages, 1) if title in text) for title, page in listed]
        print(f"\n{errors.count(0)} of {len(errors)} headings are on the page listed, in {len(pages)} pages")
        self.assertEqual(len(listed), 20)
        self.assertLessEqual(max(map(abs, errors)), 1)

    def test_another_programs_document_is_read_and_edited(self):
        document, theirs, edited = docx.Document(), OUT / "theirs.docx", OUT / "theirs-edited.docx"
        document.add_heading("Terms", 1)
        paragraph = document.add_paragraph("Pay within ")
        paragraph.add_run("thirty").bold = True
        paragraph.add_run(" days of the buyer’s order.")
        document.add_paragraph("First", "List Number")
        document.add_table(2, 2).cell(1, 0).text = "Flour"
        document.sections[0].header.paragraphs[0].text = "Draft one"
        document.save(theirs)
        edits = [
            {"op": "replace", "find": "within thirty days", "with": "within sixty days"},
            {"op": "replace", "find": "Draft one", "with": "Final"},
            {"op": "insert", "after": "buyer's order", "text": "## Late payment\nInterest is **due**."},
            {"op": "insert", "after": "First", "text": "Second"},
            {"op": "add_row", "after": "Flour", "cells": ["Salt", 2]},
        ]
        job("edit", path=theirs, output=edited, edits=edits)
        self.assertLessEqual(schema_faults(edited), schema_faults(theirs))
        document = docx.Document(edited)
        self.assertEqual([run.text for run in document.paragraphs[1].runs if run.bold], ["sixty"])
        styles = [paragraph.style.name for paragraph in document.paragraphs]
        self.assertEqual(styles, ["Heading 1", "Normal", "Heading 2", "Normal", "List Number", "List Number"])
        for text in "2. Second", "| Salt | 2 |", "[header]\nFinal":
            self.assertIn(text, read(edited))

    def test_a_pdf_with_only_an_owners_password_is_read_and_a_locked_one_is_not(self):
        for name, password in ("open.pdf", ""), ("locked.pdf", "secret"):
            canvas = Canvas(str(OUT / name), encrypt=StandardEncryption(password, "owner", strength=128))
            canvas.drawString(72, 700, "Quarterly figures")
            canvas.save()
        self.assertIn("Quarterly figures", read(OUT / "open.pdf"))
        self.assertRaisesRegex(ValueError, "locked with a password", read, OUT / "locked.pdf")


FORMULAS = """SUM(B2:B9) AVERAGE(B:B) MIN(B2:C9) MAX(B2:B9,7) MEDIAN(B2:B9) STDEV(B2:B9) COUNT(A2:C9) COUNTA(A2:C9)
SUMPRODUCT(B2:B9,C2:C9) COUNTIF(B2:B9,">0") COUNTIFS(A2:A9,"north",C2:C9,"<=5") SUMIF(A:A,A2,B:B) SUMIF(B2:B9,"<0")
AVERAGEIF(A2:A9,A3,B2:B9) SUMIFS(B2:B9,A2:A9,A4,C2:C9,">"&2) MAXIFS(B2:B9,A2:A9,A2) MINIFS(B2:B9,A2:A9,A2)
IF(AND(B2>0,NOT(C2=3)),"yes",B3) OR(B2>B3,C2<>C3) IFERROR(B2/(C2-C2),"none") ROUND(B2/7,2) ROUNDUP(B3,-1)
ROUNDDOWN(B4,1) ABS(B5) INT(B6) SQRT(C2) LN(C3) EXP(C4) POWER(B2,2) MOD(B2,C2) PMT(C2%,12,1000) NPV(0.1,B2:B9)
RANK(C3,C2:C9) RANK(B3,B2:B9,1) CONCATENATE(A2,"-",C2) LEN(A2) LEFT(A2,2)&RIGHT(A3,9) YEAR(DATE(2024,2,29)+C2)
MONTH(45000+C2) DAY(45000+C3) VLOOKUP(A5,A2:C9,3,FALSE) INDEX(B2:B9,MATCH(A6,A2:A9,0)) INDEX(A2:C9,2,3) -B2^2+C2*3%""".split()


class Workbooks(unittest.TestCase):
    def test_cells_keep_their_types(self):
        file = OUT / "orders.xlsx"
        job("workbook", output=file, **sample("workbook.json"))
        self.assertEqual(schema_faults(file), set())
        book = openpyxl.load_workbook(file)
        row = [(cell.data_type, cell.value) for cell in book["Orders"][2]]
        self.assertEqual(row[:2], [("s", "00417"), ("d", datetime.datetime(2026, 3, 2))])
        self.assertEqual(row[6:], [("f", "=E2*F2"), ("s", "=1+1")])
        self.assertEqual(len(book["By product"]._charts), 1)
        self.assertIn("$1,333.00", "".join(pdf_pages(convert("pdf", [file], OUT)[0])))

    def assert_recalculation_agrees(self, file):
        """Saving through openpyxl drops every stored value, so LibreOffice must work them all out."""
        bare = file.with_stem(file.stem + "-bare")
        openpyxl.load_workbook(file).save(bare)
        books = [openpyxl.load_workbook(one, data_only=True) for one in (file, *convert("xlsx", [bare], OUT / "again"))]
        for sheet in books[0]:
            for cell in (cell for row in sheet for cell in row):
                expected, where = books[1][sheet.title][cell.coordinate].value, f"{cell}, seed {SEED}"
                if isinstance(expected, float):
                    self.assertAlmostEqual(cell.value, expected, 8, where)
                else:
                    self.assertEqual(cell.value, expected, where)

    def test_stored_values_are_those_that_libreoffice_works_out(self):
        pick, file, edited = random.Random(SEED), OUT / "formulas.xlsx", OUT / "formulas-edited.xlsx"

        def sheet(name):
            row = lambda: [pick.choice(["North", "South"]), pick.randint(-9999, 9999) / 100, pick.randint(1, 9)]
            rows = [(row() if n < 8 else [None] * 3) + [{"formula": text}] for n, text in enumerate(FORMULAS)]
            return {"name": name, "columns": list("abcd"), "rows": rows}

        self.assertNotIn("unchecked", job("workbook", output=file, sheets=[sheet(f"S{n}") for n in range(10)]))
        self.assert_recalculation_agrees(file)

        (resaved,) = convert("xlsx", [file], OUT / "resaved")
        cells = {"B2": 12.5, "A3": "North", "C2": 4, "F60": {"formula": "=MAXIFS(B2:B9,A2:A9,A2)+S2!B2"}}
        job("edit", path=resaved, output=edited, edits=[{"op": "set_cells", "sheet": "S1", "cells": cells}])
        self.assertLessEqual(schema_faults(edited), schema_faults(resaved))
        self.assert_recalculation_agrees(edited)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "-v", *sys.argv[3:]])
