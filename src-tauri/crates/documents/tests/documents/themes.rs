use retinue_charts::{Color, Theme};
use serde_json::json;

use crate::bench::{Bench, assert_has, seeded};

fn extracted(bench: &Bench, name: &str) -> Theme {
    let answer = bench.run("extract_theme", json!({"path": bench.path(name), "preview": bench.path("p.png")})).unwrap();
    std::fs::write(bench.path("a.theme.json"), answer["file"].as_str().unwrap()).unwrap();
    Theme::load(bench.path("a.theme.json").to_str()).unwrap()
}

#[test]
fn contrast_is_the_wcag_ratio() {
    assert!((Color::BLACK.contrast(Color::WHITE) - 21.0).abs() < 1e-9);
    assert!((Color(0x767676).contrast(Color::WHITE) - 4.54).abs() < 0.005);
}

#[test]
fn every_built_in_theme_passes_its_checks_on_slides_and_on_paper() {
    for theme in Theme::built_ins() {
        assert_eq!([theme.faults(), theme.on_paper().faults()].concat(), [""; 0], "{}", theme.name);
    }
}

#[test]
fn a_faint_colour_is_refused_with_one_that_passes() {
    let mut random = seeded();
    for _ in 0..100 {
        let background = Color(random.u32(..1 << 24)).mix([Color::WHITE, Color::BLACK][random.usize(..2)], 0.85);
        let faint = background.mix(Color(random.u32(..1 << 24)), 0.1);
        let choose = |text: &str| Theme::from_choices(json!({"colors": {"background": background, "text": text}}));
        let refusal = choose(&faint.to_string()).unwrap_err().to_string();
        let theme = choose(&refusal.split("Try ").nth(1).unwrap()[..7]).unwrap();
        assert!(theme.colors.accents.len() == 6 && theme.on_paper().faults().is_empty(), "{theme:?}");
    }
}

#[test]
fn mistakes_in_a_theme_are_named() {
    let cases = [
        (json!({"colors": {"accents": ["#1F6FD0", "#2070D5"]}}), "look alike"),
        (json!({"colors": {"primary": "navy"}}), "#RRGGBB"),
        (json!({"colours": {}}), "unknown field `colours`"),
        (json!({"fonts": {"body": "Arial\"/><x"}}), "one font family"),
        (json!({"base": "sunset"}), "harbor, paper"),
    ];
    for (choices, fault) in cases {
        assert_has(&Theme::from_choices(choices).unwrap_err().to_string(), &[fault]);
    }
}

#[test]
fn a_dark_decks_theme_comes_back_out_of_it() {
    let bench = Bench::new();
    bench
        .make("deck", "a.pptx", json!({"theme": "midnight", "slides": [{"title": "A"}, {"title": "B", "text": "C"}]}))
        .unwrap();
    let (found, original) = (extracted(&bench, "a.pptx"), Theme::built_in("midnight").unwrap());
    assert_eq!((found.colors, found.fonts), (original.colors, original.fonts));
}

#[test]
fn colours_and_fonts_set_by_hand_outrank_a_decks_unused_theme() {
    let bench = Bench::new();
    bench.make("deck", "a.pptx", json!({"slides": vec![json!({"title": "Title", "text": "x"}); 20]})).unwrap();
    let by_hand =
        r#"<a:solidFill><a:srgbClr val="7A1F5C"/></a:solidFill><a:latin typeface="Georgia"/></a:rPr><a:t>Title"#;
    let restyle = |(name, bytes): (String, Vec<u8>)| {
        (name, String::from_utf8(bytes).unwrap().replace("</a:rPr><a:t>Title", by_hand).into())
    };
    bench.zip("b.pptx", bench.parts("a.pptx").into_iter().map(restyle));
    let theme = extracted(&bench, "b.pptx");
    assert_eq!((theme.colors.primary, theme.colors.accent()), (Color(0x7A1F5C), Color(0x7A1F5C)));
    assert_eq!((&*theme.fonts.heading, &*theme.fonts.body), ("Georgia", "Calibri"));
}
