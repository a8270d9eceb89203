use serde_json::json;

use crate::bench::{Bench, assert_has, sample, sample_json, seeded};

fn with_deck() -> Bench {
    let bench = Bench::new();
    bench.make("deck", "a.pptx", sample_json("deck.json")).unwrap();
    bench
}

#[test]
fn shortening_one_slide_keeps_what_the_person_changed_on_another() {
    let bench = with_deck();
    bench.rewrite("a.pptx", "ppt/slides/slide2.xml", |xml| xml.replace("The best year so far", "My own words"));
    let text = "Baking twice a day keeps shelves full after lunch\n  Sales rose\n**Orders** help";
    bench.edit("a.pptx", "b.pptx", json!([{"op": "set_text", "slide": 3, "shape": 3, "text": text}])).unwrap();
    assert_eq!(bench.differences("a.pptx", "b.pptx"), ["ppt/slides/slide3.xml"]);
    assert_has(&bench.read("b.pptx"), &["My own words", "after lunch\n  Sales rose\nOrders help\n\n"]);
    assert_has(&bench.part("b.pptx", "ppt/slides/slide3.xml"), &[r#"b="1"></a:rPr><a:t>Baking twice a day<"#]);
}

#[test]
fn an_edit_that_overflows_or_is_unclear_changes_nothing() {
    let bench = with_deck();
    let cases = [
        (
            json!({"op": "replace", "find": "Renew the lease", "with": "many words ".repeat(90)}),
            "Slide 12: shape 3 does not fit",
        ),
        (json!({"op": "replace", "find": "management accounts", "with": "x"}), "occurs 2 times"),
        (json!({"op": "replace", "find": "no such words", "with": "x"}), "was not found"),
        (json!({"op": "delete_slide", "slide": 13}), "the deck has 12"),
        (json!({"op": "set_cells", "cells": {}}), "expected one of `replace`"),
    ];
    for (edit, fault) in cases {
        assert_has(&bench.edit("a.pptx", "b.pptx", json!([edit])).unwrap_err(), &["Nothing was changed", fault]);
        assert!(!bench.path("b.pptx").exists());
    }
}

#[test]
fn slide_numbers_mean_the_deck_as_it_was_read_and_sections_follow() {
    let bench = Bench::new();
    let slides =
        ["A", "B", "C", "D"].map(|title| json!({"title": title, "text": "t", "notes": format!("note {title}")}));
    bench.make("deck", "a.pptx", json!({"slides": slides})).unwrap();
    let sections = r#"<p:extLst><p:ext uri="s"><x:sectionLst xmlns:x="x"><x:section><x:sldIdLst><x:sldId id="256"/><x:sldId id="257"/></x:sldIdLst></x:section><x:section><x:sldIdLst><x:sldId id="258"/><x:sldId id="259"/></x:sldIdLst></x:section></x:sectionLst></p:ext></p:extLst></p:presentation>"#;
    bench.rewrite("a.pptx", "ppt/presentation.xml", |xml| xml.replace("</p:presentation>", sections));
    let new = |title| json!({"title": title, "text": "t"});
    let edits = json!([
        {"op": "delete_slide", "slide": 2},
        {"op": "add_slide", "after": 2, "content": new("E")},
        {"op": "add_slide", "after": 2, "content": new("F")},
        {"op": "move_slide", "slide": 4, "after": 0},
        {"op": "replace_slide", "slide": 3, "content": new("G")},
    ]);
    bench.edit("a.pptx", "b.pptx", edits).unwrap();
    bench.assert_sound("b.pptx");
    let text = bench.read("b.pptx");
    assert_eq!(text.lines().filter_map(|line| line.strip_prefix("[shape 2: Title] ")).collect::<String>(), "DAEFG");
    assert!(text.ends_with("[notes] note C"), "{text}");
    assert!(bench.parts("b.pptx").values().all(|part| !String::from_utf8_lossy(part).contains("note B")));
    let xml = bench.part("b.pptx", "ppt/presentation.xml");
    let ids = |tag| xml.split(tag).skip(1).map(|rest| &rest[..3]).collect::<Vec<_>>();
    assert_eq!(ids("<p:sldId id=\""), ids("<x:sldId id=\""));
}

#[test]
fn a_replacement_is_right_however_the_text_is_split_into_runs() {
    let (bench, mut random) = (Bench::new(), seeded());
    bench.make("document", "blank.docx", json!({"markdown": "HERE"})).unwrap();
    for _ in 0..40 {
        let mut word = |length| {
            (0..random.usize(length)).map(|_| ['a', 'b', '文', '&', '<'][random.usize(..5)]).collect::<String>()
        };
        let (find, with, before, after) = (word(1..4), word(0..5), word(0..9), word(0..9));
        let text = format!("({before}{find}{after})");
        let mut split = |letter: char| {
            let end = if random.bool() { "</w:t></w:r><w:r><w:rPr><w:i/></w:rPr><w:t>" } else { "" };
            retinue_documents::xml::escape(&letter.to_string()) + end
        };
        std::fs::copy(bench.path("blank.docx"), bench.path("a.docx")).unwrap();
        bench.rewrite("a.docx", "word/document.xml", |xml| {
            xml.replace("HERE", &text.chars().map(&mut split).collect::<String>())
        });
        bench.edit("a.docx", "b.docx", json!([{"op": "replace", "find": find, "with": with, "all": true}])).unwrap();
        assert_eq!(
            bench.read("b.docx").lines().next().unwrap(),
            text.replace(&find, &with),
            "{find} to {with} in {text}"
        );
    }
}

#[test]
fn paragraphs_and_rows_join_a_document_in_its_own_styles() {
    let bench = Bench::new();
    bench.make("document", "a.docx", json!({"markdown": sample("report.md"), "contents": true})).unwrap();
    let edits = json!([
        {"op": "replace", "find": "Decisions for the board", "with": "Decisions to take"},
        {"op": "replace", "find": "reached $4.8 million, a", "with": "reached $4.9 million, a"},
        {"op": "insert", "after": "Hire two night bakers", "text": "Train them."},
        {"op": "insert", "after": "Approve a trial", "text": "# Risks\nFlour may cost more."},
        {"op": "delete", "find": "We stopped guessing"},
        {"op": "add_row", "after": "Quiet in summer", "cells": ["Airport", 0, "", "New"]},
        {"op": "delete_row", "find": "Depends on commuters"},
    ]);
    bench.edit("a.docx", "b.docx", edits).unwrap();
    assert_eq!(bench.differences("a.docx", "b.docx"), ["word/document.xml"]);
    let text = bench.read("b.docx");
    assert_has(
        &text,
        &[
            "Decisions to take\t",
            "2. Train them.\n\n3. Start",
            "# Risks\n\nFlour may",
            "summer |\n| Airport | 0 |  | New |",
        ],
    );
    assert!(!text.contains("guessing") && !text.contains("Station"), "{text}");
    assert_has(
        &bench.part("b.docx", "word/document.xml"),
        &[r#"<w:b/></w:rPr><w:t xml:space="preserve">$4.9 million"#],
    );
}

#[test]
fn setting_cells_brings_dependent_formulas_up_to_date() {
    let bench = Bench::new();
    bench.make("workbook", "a.xlsx", sample_json("workbook.json")).unwrap();
    let cells = json!({"E2": 200, "b3": "2026-04-01", "H4": "=not a formula", "J3": true, "B9": {"formula": "=CONCAT(A2,\"!\")"}});
    let summary =
        bench.edit("a.xlsx", "b.xlsx", json!([{"op": "set_cells", "sheet": "orders", "cells": cells}])).unwrap();
    assert_has(&summary, &["Orders!G7 is 1589"]);
    bench.assert_sound("b.xlsx");
    assert_has(
        &bench.read("b.xlsx"),
        &[
            "640 (=E2*F2)",
            "| Bread | 832 (",
            "| 2026-04-01 |",
            "| =not a formula |",
            "| true |",
            "00417! (=_xlfn.CONCAT(",
        ],
    );
    assert_eq!(bench.differences("a.xlsx", "b.xlsx"), ["xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"]);
}

#[test]
fn a_formula_that_cannot_be_worked_out_loses_its_value_only_if_the_change_reaches_it() {
    let bench = Bench::new();
    bench.make("workbook", "a.xlsx", json!({"sheets": [{"name": "S", "columns": ["a"]}]})).unwrap();
    let rows = r#"<row r="2"><c r="A2"><v>1</v></c><c r="B2"><f t="shared" ref="B2:B4" si="0">COS(A2)</f><v>0.54</v></c></row><row r="3"><c r="A3"><v>2</v></c><c r="B3"><f t="shared" si="0"/><v>-0.42</v></c></row><row r="4"><c r="A4"><v>3</v></c><c r="B4"><f t="shared" si="0"/><v>-0.99</v></c></row></sheetData>"#;
    bench.rewrite("a.xlsx", "xl/worksheets/sheet1.xml", |xml| xml.replace("</sheetData>", rows));
    bench.edit("a.xlsx", "b.xlsx", json!([{"op": "set_cells", "cells": {"B2": 7, "A3": 5}}])).unwrap();
    assert_has(&bench.read("b.xlsx"), &["| 2 | 1 | 7 |", "| 3 | 5 | =COS(A3) |", "| 4 | 3 | -0.99 (=COS(A4)) |"]);
}

#[test]
fn a_date_set_in_a_blank_form_is_a_date() {
    let bench = Bench::new();
    let columns = json!(["Who", {"header": "Start", "format": "date"}, {"header": "Days", "formula": "=B{row}-46000"}]);
    bench.make("workbook", "a.xlsx", json!({"sheets": [{"name": "S", "columns": columns, "rows": [["Al"]]}]})).unwrap();
    let summary = bench.edit("a.xlsx", "b.xlsx", json!([{"op": "set_cells", "cells": {"B2": "2026-03-02"}}])).unwrap();
    assert_has(&summary, &["S!C2 is 83."]);
    assert!(bench.part("b.xlsx", "xl/worksheets/sheet1.xml").contains("<v>46083</v>"));
}
