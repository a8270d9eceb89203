use serde_json::json;

use crate::bench::{Bench, assert_has, sample_json, seeded};

/// `pages` are content streams.
fn pdf(pages: &[String], trailer: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + page * 2)).collect();
    let chinese = "/Subtype/Type0/BaseFont/STSong-Light/Encoding/GBK-EUC-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6>>>>]";
    let fonts = format!("/Font<</L<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/C<</Type/Font{chinese}>>>>");
    let mut text = format!(
        "%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n2 0 obj\n<</Type/Pages/Count {}/Kids[{kids}]/MediaBox[0 0 600 800]/Resources<<{fonts}>>>>\nendobj\n",
        pages.len()
    );
    for (page, content) in (3..).step_by(2).zip(pages) {
        text += &format!(
            "{page} 0 obj\n<</Type/Page/Parent 2 0 R/Contents {0} 0 R>>\nendobj\n{0} 0 obj\n<</Length {1}>>\nstream\n{content}\nendstream\nendobj\n",
            page + 1,
            content.len()
        );
    }
    let size = 3 + pages.len() * 2;
    let entry = |object| format!("{:010} 00000 n \n", text.find(&format!("\n{object} 0 obj")).unwrap() + 1);
    let table = format!("xref\n0 {size}\n0000000000 65535 f \n{}", (1..size).map(entry).collect::<String>());
    format!("{text}{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{}\n%%EOF", text.len()).into_bytes()
}

fn line(text: &str) -> String {
    format!("BT /L 12 Tf 50 700 Td ({text}) Tj ET")
}

const SCAN: &str = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI";

fn refusal(name: &str, bytes: &[u8]) -> String {
    let bench = Bench::new();
    std::fs::write(bench.path(name), bytes).unwrap();
    bench.page(name, Some(1)).unwrap_err()
}

#[test]
fn a_long_pdf_is_read_a_few_pages_at_a_time() {
    let (bench, pages) = (Bench::new(), (1..=300).map(|page| line(&format!("Sheet {page}."))).collect::<Vec<_>>());
    std::fs::write(bench.path("download"), pdf(&pages, "")).unwrap();
    let page = bench.page("download", Some(50)).unwrap();
    assert_eq!(page["pages"], 50);
    let text = page["text"].as_str().unwrap();
    assert!(text.starts_with("[PDF page 295 of 300]\nSheet 295.") && text.ends_with("Sheet 300."), "{text}");
    assert_has(&bench.page("download", Some(51)).unwrap_err(), &["pages 1 to 50"]);
}

#[test]
fn a_pdf_in_a_predefined_chinese_encoding_is_read_and_a_scanned_page_is_named() {
    let bench = Bench::new();
    std::fs::write(bench.path("a.pdf"), pdf(&["BT /C 12 Tf 50 700 Td <D6D0CEC4> Tj ET".into(), SCAN.into()], ""))
        .unwrap();
    assert_has(&bench.read("a.pdf"), &["中文", "[PDF page 2 of 2]\n(No text: this page is a scan"]);
}

#[test]
fn scanned_locked_old_and_damaged_files_say_so() {
    let zeros = "00".repeat(32);
    let lock = format!("/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{zeros}>/U<{zeros}>>>");
    assert_has(&refusal("a.pdf", &pdf(&[SCAN.into()], "")), &["it is a scan"]);
    assert_has(&refusal("a.pdf", &pdf(&[line("Secret")], &lock)), &["locked with a password"]);
    assert_has(&refusal("a.pdf", b"%PDF-1.7 and no more"), &["damaged"]);
    assert_has(&refusal("a.docx", b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), &["locked with a password"]);
    assert_has(&refusal("a.doc", b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), &["older Office format"]);
    assert_has(&refusal("a.pptx", b"PK\x03\x04 cut short"), &["damaged"]);
    assert_has(&refusal("a.xlsx", b""), &["empty"]);
}

#[test]
fn a_zip_bomb_is_refused_whether_or_not_it_tells_its_size() {
    let bench = Bench::new();
    bench.make("document", "a.docx", json!({"markdown": "word ".repeat(1000)})).unwrap();
    let honest = std::fs::read(bench.path("a.docx")).unwrap();
    // The last mention of a part is its directory entry, which has the unpacked size 22 bytes earlier.
    let size = honest.windows(17).rposition(|name| name == b"word/document.xml").unwrap() - 22;
    for (claimed, cause) in
        [(3_000_000_000_u32, "limit is 2048 MiB"), (500_000_000, "limit is 100 MiB"), (100, "damaged")]
    {
        let mut bytes = honest.clone();
        bytes[size..size + 4].copy_from_slice(&claimed.to_le_bytes());
        assert_has(&refusal("a.docx", &bytes), &[cause]);
    }
}

#[test]
fn a_word_file_reads_with_changes_accepted_and_text_boxes_once() {
    let bench = Bench::new();
    bench.make("document", "a.docx", json!({"markdown": "HERE"})).unwrap();
    let text_box = "<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>";
    let runs = format!(
        r#"Pay </w:t></w:r><w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins><w:r><w:t>twenty</w:t></w:r></w:ins><w:r><m:AlternateContent xmlns:m="m"><m:Choice>{text_box}</m:Choice><m:Fallback>{text_box}</m:Fallback></m:AlternateContent><w:t>"#
    );
    bench.rewrite("a.docx", "word/document.xml", |xml| xml.replace("HERE", &runs));
    assert!(bench.read("a.docx").starts_with("Pay twenty\n[text box] Boxed\n\n[footer]"));
}

#[test]
fn html_reads_the_same_in_any_encoding_and_without_its_scripts() {
    let bench = Bench::new();
    let html = "<h1>年度报告</h1><script>alert(1)</script><p>今年的销售额比去年增长了四分之一。</p><table><tr><th>a</th></tr><tr><td>1</td></tr></table>";
    let utf16 = [0xFEFF].into_iter().chain(html.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [html.as_bytes().to_vec(), encoding_rs::GBK.encode(html).0.into_owned(), utf16] {
        std::fs::write(bench.path("a.HTML"), bytes).unwrap();
        assert_eq!(
            bench.read("a.HTML").replace([' ', '-'], ""),
            "#年度报告\n\n今年的销售额比去年增长了四分之一。\n\n|a|\n||\n|1|"
        );
    }
}

#[test]
fn the_pages_of_a_long_document_join_up_to_the_whole() {
    let (bench, mut random) = (Bench::new(), seeded());
    let paragraphs: String = (0..12)
        .map(|_| format!("<p>{}</p>", ["文", "word "][random.usize(..2)].repeat(random.usize(2000..9000))))
        .collect();
    std::fs::write(bench.path("a.html"), paragraphs).unwrap();
    let count = bench.page("a.html", Some(1)).unwrap()["pages"].as_u64().unwrap() as usize;
    let pages: Vec<_> = (1..=count)
        .map(|page| bench.page("a.html", Some(page)).unwrap()["text"].as_str().unwrap().to_owned())
        .collect();
    assert!(count > 2 && pages.iter().all(|page| page.len() <= 24_000));
    assert_eq!(pages.concat(), bench.read("a.html"));
}

#[test]
fn a_damaged_part_is_an_error_and_never_a_crash() {
    let (bench, mut random) = (Bench::new(), seeded());
    bench.make("deck", "a.pptx", sample_json("deck-zh.json")).unwrap();
    let sound = bench.parts("a.pptx");
    for _ in 0..12 {
        let mut parts = sound.clone();
        let victim = parts.values_mut().nth(random.usize(..sound.len())).unwrap();
        victim.truncate(random.usize(..victim.len()));
        bench.zip("b.pptx", parts);
        match bench.page("b.pptx", None) {
            Ok(page) => assert_eq!(page["text"], bench.read("a.pptx")),
            Err(error) => assert_has(&error, &["damaged"]),
        }
    }
}

#[test]
fn raised_digits_symbols_and_equations_keep_their_meaning() {
    let bench = Bench::new();
    bench.make("document", "a.docx", json!({"markdown": "HERE"})).unwrap();
    let runs = r#"10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-6</w:t></w:r><w:r><w:t> of 5 </w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g is </w:t></w:r><m:oMath xmlns:m="m"><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath><w:r><w:t>"#;
    bench.rewrite("a.docx", "word/document.xml", |xml| xml.replace("HERE", runs));
    assert_has(&bench.read("a.docx"), &["10⁻⁶ of 5 µg is (1)/(2)"]);
    bench.edit("a.docx", "b.docx", json!([{"op": "insert", "after": "10⁻⁶ of", "text": "Found."}])).unwrap();

    bench.make("deck", "a.pptx", json!({"slides": [{"title": "HERE"}]})).unwrap();
    let runs = r#"450</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>1"#;
    bench.rewrite("a.pptx", "ppt/slides/slide1.xml", |xml| xml.replace("HERE", runs));
    assert_has(&bench.read("a.pptx"), &["450¹"]);
}

#[test]
fn text_is_read_once_however_it_is_painted() {
    let bench = Bench::new();
    for mode in 0..4 {
        let page = format!("BT /L 12 Tf {mode} Tr 50 700 Td (Total 500) Tj ET");
        std::fs::write(bench.path("a.pdf"), pdf(&[page], "")).unwrap();
        assert_eq!(bench.read("a.pdf"), "[PDF page 1 of 1]\nTotal 500", "mode {mode}");
    }
}
