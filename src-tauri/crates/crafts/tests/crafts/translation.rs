use retinue_protocol::Scope;
use retinue_tools::ToolError;
use serde_json::json;

use crate::desk::assert_fails;
use crate::studio::{Studio, saved, shout};

async fn translated(
    name: &str,
    source: impl AsRef<[u8]>,
    translator: impl FnMut(&str) -> Option<String> + Send + 'static,
) -> String {
    let studio = Studio::new(Scope::Change).await;
    studio.desk.put(name, source);
    studio.host.translates(translator);
    std::fs::read_to_string(saved(&studio.call("translate_file", json!({"path": name, "to": "zh"})).await.unwrap()))
        .unwrap()
}

fn long_text(paragraphs: usize) -> String {
    (0..paragraphs).map(|number| format!("Paragraph {number} says little.\n\n")).collect()
}

#[tokio::test]
async fn markdown_keeps_its_structure_code_and_addresses() {
    let lines = [
        ("---\ntitle: keep\n---\n", "---\ntitle: keep\n---\n"),
        ("# A title {#anchor}\n", "# A TITLE {#anchor}\n"),
        (
            "Some **bold _and_ more** with `code`, a [link](http://a.example/x \"tip\")\nand a note[^n].\n",
            "SOME **BOLD *AND* MORE** WITH `code`, A [LINK](http://a.example/x \"tip\") AND A NOTE[^n].\n",
        ),
        ("> quoted  \n> twice\n", "> QUOTED  \n> TWICE\n"),
        (
            "- [ ] task\n  - inner \\*star\n\n1. one ![alt](a.png) ![](b.png)\n",
            "- [ ] TASK\n  - INNER \\*STAR\n\n1. ONE ![ALT](a.png) ![](b.png)\n",
        ),
        ("| left | right |\n|---|--:|\n| a \\| b | 12 |\n", "| LEFT | RIGHT |\n|---|--:|\n| A \\| B | 12 |\n"),
        ("```rust\nlet keep = 1;\n```\n", "```rust\nlet keep = 1;\n```\n"),
        (
            "See [guide], [guide][], <http://b.example> or http://c.example/page.\n",
            "SEE [GUIDE][guide], [GUIDE][guide], <http://b.example> OR http://c.example/page.\n",
        ),
        ("<p align=\"center\">in html</p>\n", "<p align=\"center\">IN HTML</p>\n"),
        ("\\# not a heading, <kbd>key</kbd>\n", "\\# NOT A HEADING, <kbd>KEY</kbd>\n"),
        ("[guide]: http://a.example/guide\n\n[^n]: the note\n", "[guide]: http://a.example/guide\n\n[^n]: THE NOTE\n"),
    ];
    let (source, expected): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
    assert_eq!(translated("doc.md", source.join("\n"), shout).await, expected.join("\n"));
}

#[tokio::test]
async fn a_translation_cannot_break_the_markdown_around_it() {
    let model = |segment: &str| {
        let answers = [("<g1>Note:</g1> mind", "<g1>注意：</g1>小心"), ("Step 1", "1. 步骤\n\n续"), ("or", "是|否")];
        answers.iter().find(|(source, _)| *source == segment).map(|(_, answer)| (*answer).to_owned())
    };
    let text = translated("doc.md", "**Note:** mind\n\nStep 1\n\n| or |\n|---|\n", model).await;
    assert_eq!(text, "**注意：** 小心\n\n1\\. 步骤 续\n\n| 是\\|否 |\n|---|\n");
}

#[tokio::test]
async fn subtitles_keep_their_numbers_times_and_styles() {
    let srt = "1\r\n00:00:01,000 --> 00:00:02,500\r\n{\\an8}<i>hello</i>\r\n- who?\r\n\r\n2\r\n00:00:03,000 --> 00:00:04,000\r\nbye";
    let expected = srt.replace("hello", "HELLO").replace("who", "WHO").replace("bye", "BYE");
    let utf16: Vec<u8> = format!("\u{feff}{srt}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(translated("film.SRT", utf16, shout).await, expected);

    let vtt = "WEBVTT\n\nNOTE keep\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v ann>hello\n";
    assert_eq!(translated("film.vtt", vtt, shout).await, vtt.replace("hello", "HELLO"));
    let ass = "[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,main,,0,0,0,,{\\b1}hello, you\\Nthere\n";
    assert_eq!(
        translated("film.ass", ass, shout).await,
        ass.replace("hello, you", "HELLO, YOU").replace("there", "THERE")
    );
}

#[tokio::test]
async fn a_long_text_goes_in_batches_at_once_and_a_pause_never_pays_twice() {
    let studio = Studio::new(Scope::Change).await;
    studio.desk.put("book.md", long_text(300));
    studio.host.translates(shout);
    *studio.host.budget.lock() = Some(5);
    let arguments = json!({"path": "book.md", "to": "English"});
    assert!(matches!(studio.call("translate_file", arguments.clone()).await, Err(ToolError::Pause(..))));
    assert!(!studio.desk.has("book.en.md"));

    *studio.host.budget.lock() = None;
    assert!(studio.call("translate_file", arguments).await.unwrap().contains("All 300 segments"));
    assert_eq!(studio.desk.text("book.en.md"), long_text(300).to_uppercase());
    assert_eq!(studio.host.requests.lock().concat().matches("<seg ").count(), 300);
    assert_eq!(studio.host.at_once.lock().1, 4);
}

#[tokio::test]
async fn a_dropped_segment_or_tag_is_asked_for_again_with_the_reason() {
    let studio = Studio::new(Scope::Change).await;
    studio.desk.put("a.md", "one\n\ntwo **bold**\n\nthree\n");
    let mut calls = 0;
    studio.host.translates(move |segment| {
        calls += 1;
        match calls {
            1 => None,
            2 => Some("TWO BOLD".into()),
            _ => shout(segment),
        }
    });
    studio.call("translate_file", json!({"path": "a.md", "to": "fr"})).await.unwrap();
    assert_eq!(studio.desk.text("a.fr.md"), "ONE\n\nTWO **BOLD**\n\nTHREE\n");
    let again = studio.host.requests.lock()[1].clone();
    assert!(
        again.contains("1 was refused: it was left out") && again.contains("its tags") && !again.contains("three"),
        "{again}"
    );
}

#[tokio::test]
async fn nothing_is_saved_with_a_changed_figure_until_the_translator_corrects_it() {
    let studio = Studio::new(Scope::Change).await;
    studio.desk.put("a.md", "Hello\n\nSales were 1.5 million.\n");
    studio.host.translates(|segment| Some(if segment == "Hello" { "你好" } else { "销量为 1.5 万。" }.into()));
    assert_fails(
        studio.call("translate_file", json!({"path": "a.md", "to": "中文"})).await,
        "2: it lacks the figure 1.5",
    );
    assert!(!studio.desk.has("a.zh.md"));

    let calls = studio.host.requests.lock().len();
    studio
        .call("translate_file", json!({"path": "a.md", "to": "zh", "corrections": {"2": "销量为 150 万。"}}))
        .await
        .unwrap();
    assert_eq!(studio.desk.text("a.zh.md"), "你好\n\n销量为 150 万。\n");
    assert_eq!(studio.host.requests.lock().len(), calls);
}

#[tokio::test]
async fn a_new_glossary_term_redoes_only_the_segments_that_have_it() {
    let studio = Studio::new(Scope::Change).await;
    studio.desk.put("a.txt", "Start here.\nModern art.\n");
    studio.host.translates(shout);
    studio.call("translate_file", json!({"path": "a.txt", "to": "de"})).await.unwrap();
    studio.host.translates(|_| Some("Moderne Kunst.".into()));
    studio
        .call("translate_file", json!({"path": "a.txt", "to": "de", "glossary": {"art": "Kunst", "absent": "x"}}))
        .await
        .unwrap();
    assert_eq!(studio.desk.text("a.de.txt"), "START HERE.\nModerne Kunst.\n");
    let request = studio.host.requests.lock()[1].clone();
    assert!(request.contains("art = Kunst") && !request.contains("absent"), "{request}");
}

#[tokio::test]
async fn the_source_is_never_replaced_and_unknown_kinds_are_refused_before_any_call() {
    let studio = Studio::new(Scope::Change).await;
    studio.desk.put("a.md", "words");
    studio.desk.put("a.pdf", "%PDF-");
    assert_fails(
        studio.call("translate_file", json!({"path": "a.md", "to": "fr", "output": "./a.md"})).await,
        "never replaces",
    );
    assert_fails(
        studio.call("translate_file", json!({"path": "a.pdf", "to": "fr"})).await,
        "save its text as Markdown",
    );
    assert!(studio.host.requests.lock().is_empty());
}

#[tokio::test]
async fn any_markdown_renders_the_same_after_a_translation_that_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(retinue_testkit::seed());
    let inline = [
        "word",
        "词语",
        "**bold**",
        "_soft_",
        "`a*b`",
        "[to](u)",
        "[![a](i)](u)",
        "\\*",
        "&amp;",
        "<b>x</b>",
        "~~no~~",
        "$x$",
        "5 < 6",
        "<g1>",
    ];
    let starts = ["", "# ", "> ", "- ", "1. ", "> - ", "    "];
    let mut source = String::new();
    for _ in 0..120 {
        let words: Vec<_> = (0..random.usize(1..6)).map(|_| random.choice(inline).unwrap()).collect();
        source += &format!("{}{}\n\n", random.choice(starts).unwrap(), words.join(" "));
    }
    let html = |markdown: &str| {
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(markdown));
        html
    };
    assert_eq!(html(&translated("a.md", &source, |segment| Some(segment.into())).await), html(&source));
}

#[tokio::test]
async fn words_between_less_and_more_signs_are_no_markup() {
    let studio = Studio::new(Scope::Change).await;
    studio.desk.put("dose.txt", "Give half if <40 kg, and all if >40 kg.");
    studio.host.translates(shout);
    let result = studio.call("translate_file", json!({"path": "dose.txt", "to": "fr"})).await.unwrap();
    assert_eq!(std::fs::read_to_string(saved(&result)).unwrap(), "GIVE HALF IF <40 KG, AND ALL IF >40 KG.");
}
