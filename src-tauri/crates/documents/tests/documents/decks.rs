use serde_json::{Value, json};

use crate::bench::{Bench, assert_has, sample_json, seeded};

fn deck(slides: Value) -> Result<Bench, String> {
    let bench = Bench::new();
    bench.make("deck", "a.pptx", json!({"slides": slides})).map(|_| bench)
}

fn refusal(slides: Value) -> String {
    deck(slides).err().expect("the deck is refused")
}

#[test]
fn every_kind_of_slide_is_native_and_reads_back_in_every_theme() {
    let bench = Bench::new();
    for theme in retinue_charts::Theme::built_ins() {
        let mut request = sample_json("deck.json");
        request["theme"] = theme.name.into();
        bench.make("deck", "a.pptx", request).unwrap();
        assert_has(
            &bench.part("a.pptx", "ppt/theme/theme1.xml"),
            &[&theme.colors.accent().hex(), &theme.fonts.heading],
        );
    }
    bench.assert_sound("a.pptx");
    assert_has(
        &bench.read("a.pptx"),
        &[
            "## Slide 1\n[shape 2: Title] A year of growth at Quayside Bakery",
            "[notes] Welcome everyone.\nThis takes twenty minutes.",
            "Baking twice a day keeps shelves full after lunch\n  Afternoon sales rose 41%",
            "| Q4 | 760 | 520 | 180 |",
            "| Harbour | 2014 | $1,040K | 18.2% | Queues at the weekend |",
            "Picture: A boat at sunset",
        ],
    );
    // A colour that a slide spelled out would not follow a change of theme.
    let mut slides = bench.parts("a.pptx").into_iter().filter(|(name, _)| name.starts_with("ppt/slides/"));
    assert!(slides.all(|(_, xml)| !String::from_utf8_lossy(&xml).contains("srgbClr")));
    let data = bench.parts("a.pptx").remove("ppt/embeddings/Microsoft_Excel_Sheet1.xlsx").unwrap();
    std::fs::write(bench.path("data.xlsx"), data).unwrap();
    assert_has(&bench.read("data.xlsx"), &["| 5 | Q4 | 760 | 520 | 180 |"]);
}

#[test]
fn chinese_slides_keep_their_bold_leads_and_ranges() {
    let bench = Bench::new();
    bench.make("deck", "a.pptx", sample_json("deck-zh.json")).unwrap();
    assert_has(&bench.read("a.pptx"), &["\n一天烤两次：午后", "3~5分钟，高峰期7~9分钟"]);
    assert_has(&bench.part("a.pptx", "ppt/slides/slide3.xml"), &[r#"b="1"></a:rPr><a:t>一天烤两次："#, "zh-CN"]);
}

#[test]
fn signs_and_markup_in_text_stay_text() {
    let texts = [
        "> 50% said <yes> & \"no\"",
        "# of users",
        "2*3*4, price*qty*rate and snake_case_name",
        "-5% on last year",
        "2024. A year",
    ];
    let bench = deck(json!([{"title": "</a:t>\u{1}", "bullets": texts}])).unwrap();
    assert_has(&bench.read("a.pptx"), &texts);
}

#[test]
fn all_faults_come_back_at_once_and_nothing_is_written() {
    let (bench, long) = (Bench::new(), "Sales rose in every region. ".repeat(8));
    let slides = json!([
        {"title": "Fine"},
        {"title": "Wordy", "bullets": vec![&long; 9]},
        {"title": "长", "columns": [{"text": "短"}, {"text": "很长的一句话。".repeat(80)}]},
        {"title": "Tall", "table": vec![["a", "b"]; 40]},
        {"title": "Typo", "bulets": []},
        {"layout": "cover", "title": "Lost", "bullets": ["This would not show"]},
        {"title": "Ragged", "table": [["a", "b"], ["c"]]},
        {"title": "Unchecked", "image": "/etc/hostname"},
    ]);
    assert_has(
        &bench.make("deck", "a.pptx", json!({"slides": slides})).unwrap_err(),
        &[
            "Slide 2: `bullets` does not fit. Cut it from 360 words",
            "Slide 3: `column 2` does not fit. Cut it from 560 characters",
            "Slide 4: `table` does not fit",
            "unknown field `bulets`",
            "Slide 6: a cover, section or quote has no room for `bullets`",
            "Slide 7: row 2 of the table has 1 cells",
            "Slide 8: The picture /etc/hostname must be",
        ],
    );
    assert!(!bench.path("a.pptx").exists());
}

#[test]
fn fit_goes_by_the_width_of_letters_and_not_their_number() {
    let slide = |word: &str| json!([{"title": "x", "text": word.repeat(400)}]);
    assert!(deck(slide("ill ")).is_ok());
    assert_has(&refusal(slide("WMW ")), &["does not fit"]);
}

#[test]
fn text_that_is_cut_as_advised_fits() {
    let mut random = seeded();
    for _ in 0..5 {
        let words: Vec<_> = (0..random.usize(500..900)).map(|_| "n".repeat(random.usize(3..10))).collect();
        let advice = refusal(json!([{"title": "x", "text": words.join(" ")}]));
        let keep: usize = advice.split("to about ").nth(1).unwrap().split('.').next().unwrap().parse().unwrap();
        assert!(deck(json!([{"title": "x", "text": words[..keep].join(" ")}])).is_ok(), "{advice}");
        assert!(deck(json!([{"title": "x", "text": words[..keep * 3 / 2].join(" ")}])).is_err(), "{advice}");
    }
}

#[test]
fn a_template_gives_its_layouts_and_none_of_its_content() {
    let bench = Bench::new();
    bench.make("deck", "old.pptx", sample_json("deck.json")).unwrap();
    bench.rewrite("old.pptx", "[Content_Types].xml", |xml| xml.replace("presentation.main", "template.main"));
    let request = json!({"template": bench.path("old.pptx"), "slides": [{"title": "New", "bullets": ["One"]}]});
    bench.make("deck", "new.pptx", request).unwrap();
    bench.assert_sound("new.pptx");
    assert_eq!(bench.read("new.pptx"), "## Slide 1\n[shape 2: Title] New\n[shape 3: Bullets] One");
    let leftovers = ["ppt/charts", "ppt/media", "ppt/embeddings", "ppt/notesSlides"];
    assert!(!bench.parts("new.pptx").keys().any(|name| leftovers.iter().any(|folder| name.starts_with(folder))));
    assert!(!bench.part("new.pptx", "[Content_Types].xml").contains("template.main"));
    assert_has(&bench.part("new.pptx", "docProps/core.xml"), &["<dc:title>New<"]);
}

#[test]
fn written_numbers_and_small_values_show_as_they_are() {
    let chart =
        json!({"kind": "column", "categories": ["a", "b"], "series": [{"name": "Sales", "values": [1250, 0.4]}]});
    let days = json!({"title": "Days", "bullets": ["1. Mai", "15. Juni", "16. Juli"]});
    let bench = deck(json!([days, {"title": "Sales", "chart": chart}])).unwrap();
    assert_eq!(bench.part("a.pptx", "ppt/slides/slide1.xml").matches(r#"startAt="15""#).count(), 2);
    assert_has(&bench.part("a.pptx", "ppt/charts/chart1.xml"), &["#,##0.0"]);
}
