use serde_json::json;

use crate::bench::{Bench, assert_has, sample};

#[test]
fn markdown_becomes_word_styles_lists_tables_charts_and_notes() {
    let bench = Bench::new();
    bench.make("document", "a.docx", json!({"markdown": sample("report.md"), "theme": "paper"})).unwrap();
    bench.assert_sound("a.docx");
    assert_has(
        &bench.read("a.docx"),
        &[
            "# Summary\n",
            "fell from 9.4% to 6.1%.[^f1]",
            "[management accounts](https://example.com/accounts)",
            "\n  - Afternoon sales rose 41%.",
            "| Q4 | 760 | 520 |",
            "| Old Town | $790K | 15.4% | The lease ends in October |",
            "[picture: The harbour, where the first shop opened]",
            "3. Open subscriptions",
            "1. Approve $150,000",
            "[^f1]: Measured by weight",
        ],
    );
    assert_has(&bench.part("a.docx", "word/styles.xml"), &["B5482A"]);
}

#[test]
fn the_contents_are_filled_in_with_each_headings_page() {
    let (bench, markdown) = (Bench::new(), "# Title\n\n## One\n\nText\n\n\\pagebreak\n\n## Two\n\n### Inner\n\nText");
    for name in ["a.docx", "a.pdf"] {
        bench.make("document", name, json!({"markdown": markdown, "contents": true})).unwrap();
    }
    assert_has(&bench.read("a.docx"), &["Contents\n\nOne\t2\n\nTwo\t3\n\nInner\t3"]);
    assert_has(&bench.read("a.pdf"), &["[PDF page 3 of 3]\nTwo"]);
}

#[test]
fn typst_code_in_a_document_is_printed_and_never_run() {
    let bench = Bench::new();
    let code =
        ["#panic(\"ran\")", "#read(\"/etc/hostname\")", "$x^2$ @label ]) // rest", "#import \"@preview/x:1.0.0\""];
    let [one, two, three, four] = code;
    let markdown = format!("# A {one}\n\nB {two}\n\n| {three} |\n|---|\n| C {four} |\n\n```typ\n{one}\n```");
    bench.make("document", "a.pdf", json!({"markdown": markdown, "subtitle": one, "footer": one})).unwrap();
    let text = bench.read("a.pdf");
    assert_has(&text, &code);
    assert_eq!(text.matches(one).count(), 4, "{text}");
}

#[test]
fn a_chinese_pdf_reads_back_as_it_was_written() {
    let bench = Bench::new();
    bench.make("document", "a.pdf", json!({"markdown": sample("report-zh.md")})).unwrap();
    assert_has(
        &bench.read("a.pdf").replace(' ', ""),
        &["码头面包房年度回顾", "结论：全年销售额达到480万元", "老城店\t79万\t15.4%", "损耗率逐季下降"],
    );
}

#[test]
fn markdown_as_people_save_it_gives_the_same_document() {
    let (bench, clean) = (Bench::new(), sample("report.md"));
    let variants = [
        clean.clone(),
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("---\ntags: [a]\n---\n\n{clean}"),
    ];
    let texts = variants.map(|markdown| {
        bench.make("document", "a.docx", json!({"markdown": markdown})).unwrap();
        bench.read("a.docx")
    });
    assert!(texts.iter().all(|text| *text == texts[0]), "{texts:#?}");
}

#[test]
fn the_short_lines_of_a_letter_stay_lines() {
    let bench = Bench::new();
    bench.make("document", "a.docx", json!({"markdown": "Yours,\nAda\n1 Quay Street"})).unwrap();
    assert_has(&bench.read("a.docx"), &["Yours,\nAda\n1 Quay Street"]);
}

#[test]
fn what_cannot_be_set_is_refused_with_its_cause() {
    let bench = Bench::new();
    let wide = format!("|{}\n|{}\n", " Incomprehensibilities |".repeat(12), "---|".repeat(12));
    let cases = [
        ("![x](https://example.com/a.png)", "must be a file on this computer"),
        ("```chart\n{\"categories\": [\"a\"], \"series\": [{\"values\": [1, 2]}]}\n```", "2 values for 1 categories"),
        (&wide, "too wide for the page"),
        (&">".repeat(5000), "nest at most"),
        ("Letter \u{10fffd}", "No font on this computer"),
        ("| a | b |\n|---|---|\n| `ls | wc` | counts |", "more cells than"),
        ("| a | b |\n|---|---|\n| ![](harbour.svg) | Ann |", "cannot hold a picture"),
        ("a[^1]\n\n[^1]: first\n\nb[^1]\n\n[^1]: second", "Two footnotes"),
        (" ", "no content"),
    ];
    for (markdown, cause) in cases {
        assert_has(&bench.make("document", "a.pdf", json!({"markdown": markdown})).unwrap_err(), &[cause]);
    }
}

#[test]
fn no_words_are_lost_to_a_rule_or_the_edge_of_the_page() {
    let (bench, cell) = (Bench::new(), "Several plain words stand here. ".repeat(9));
    let text = |markdown: String| {
        bench.make("document", "a.pdf", json!({"markdown": markdown})).unwrap();
        bench.read("a.pdf")
    };
    assert_has(&text("---\n## Summary\n\nSales rose.\n\n---\n\nMore.".into()), &["Sales rose."]);
    assert!(!text("---\nauthor: Ann\n---\n\nBody".into()).contains("Ann"));

    let rows: String = (1..=7).map(|row| format!("|R{row}|{cell}|{cell}|{cell}|\n")).collect();
    let table = text(format!("|Id|Risk|Impact|Remedy|\n|-|-|-|-|\n{rows}"));
    let page_of = |row| table.split("[PDF page").position(|page| page.contains(row));
    assert!(page_of("R1") < page_of("R7"), "{table}");

    let key = "0123456789abcdef".repeat(12);
    let wrapped = text(key.clone());
    assert!(!wrapped.contains(&key) && wrapped.replace('\n', "").contains(&key), "{wrapped}");
}
