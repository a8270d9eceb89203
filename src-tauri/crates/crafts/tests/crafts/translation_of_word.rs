use std::io::{Cursor, Read, Write};

use retinue_protocol::Scope;
use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::studio::{Studio, shout};

const RELATIONSHIPS: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>"#;

fn run(style: &str, text: &str) -> String {
    let style = if style.is_empty() { String::new() } else { format!("<w:rPr>{style}</w:rPr>") };
    format!("<w:r>{style}<w:t xml:space=\"preserve\">{text}</w:t></w:r>")
}

fn part(paragraph: &str) -> String {
    format!(
        "<w:part xmlns:w=\"http://schemas.openxmlformats.org/wordprocessingml/2006/main\"><w:p>{paragraph}</w:p></w:part>"
    )
}

/// Translates a file of these parts, and gives them back.
async fn translate(studio: &Studio, parts: &[(&str, String)]) -> Vec<String> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in
        parts.iter().chain(&[("_rels/.rels", RELATIONSHIPS.into()), ("[Content_Types].xml", "<Types/>".into())])
    {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    studio.desk.put("letter.docx", zip.finish().unwrap().into_inner());
    studio.call("translate_file", json!({"path": "letter.docx", "to": "zh"})).await.unwrap();
    let mut zip =
        zip::ZipArchive::new(std::fs::File::open(studio.desk.folder.join("letter.zh.docx")).unwrap()).unwrap();
    let read = |(name, _): &(&str, String)| {
        let mut text = String::new();
        zip.by_name(name).unwrap().read_to_string(&mut text).map(|_| text).unwrap()
    };
    parts.iter().map(read).collect()
}

#[tokio::test]
async fn headers_footnotes_and_text_boxes_are_translated_and_the_rest_is_untouched() {
    let studio = Studio::new(Scope::Change).await;
    studio.host.translates(shout);
    let parts = |text: fn(&str) -> String| {
        let text_box = format!(
            "<w:r><w:drawing><w:txbxContent><w:p>{}</w:p></w:txbxContent></w:drawing></w:r>",
            run("", &text("boxed"))
        );
        let body = [
            "<w:pPr><w:jc w:val=\"center\"/></w:pPr>".into(),
            run("", &text("a long opening, ")),
            run("<w:b/>", &text("bold")),
            "<w:r><w:rPr><w:vertAlign/></w:rPr><w:footnoteReference w:id=\"1\"/></w:r>".into(),
            format!("<w:hyperlink w:anchor=\"top\">{}</w:hyperlink>", run("<w:u/>", &text("link"))),
            text_box,
            run("", &format!("{} &amp; &lt;", text(" end"))),
        ];
        let page = "<w:r><w:fldChar/></w:r><w:r><w:instrText>page</w:instrText></w:r>";
        [
            ("word/document.xml", part(&body.concat())),
            ("word/header1.xml", part(&(run("<w:i/>", &text("heading ")) + page))),
            ("word/footnotes.xml", part(&format!("<w:r><w:footnoteRef/></w:r>{}", run("", &text(" source"))))),
            ("word/styles.xml", part(&run("", "not text"))),
        ]
    };
    assert_eq!(translate(&studio, &parts(str::to_owned)).await, parts(str::to_uppercase).map(|(_, xml)| xml));
}

#[tokio::test]
async fn a_sentence_cut_into_runs_is_whole_again_and_formatting_follows_its_words() {
    let studio = Studio::new(Scope::Change).await;
    studio.host.translates(|segment| {
        (segment == "Please sign the contract <g1>today</g1>").then(|| "请<g1>今天</g1>签合同".into())
    });
    let cut = [
        run("", "Please si"),
        "<w:proofErr/>".into(),
        run("<w:lang w:val=\"en-GB\"/>", "gn the contract "),
        run("<w:b/>", "today"),
    ];
    let translated = translate(&studio, &[("word/document.xml", part(&cut.concat()))]).await;
    assert_eq!(translated, [part(&[run("", "请"), run("<w:b/>", "今天"), run("", "签合同")].concat())]);
}
