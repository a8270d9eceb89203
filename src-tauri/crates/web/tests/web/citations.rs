use retinue_web::{
    archive::Contents,
    audit::{cited_report, findings},
    citation::{Target, marks},
    quotation::Quotable,
    unverified,
};

fn cited(report: &str) -> Vec<String> {
    let show = |mark: retinue_web::citation::Mark| match mark.target {
        Target::Number(number) => format!("{number}={}", mark.quotation.unwrap_or_default()),
        Target::Address(link) => format!("{link}={}", mark.quotation.unwrap_or_default()),
    };
    marks(report).into_iter().map(show).collect()
}

#[test]
fn the_taught_form_and_its_usual_slips_are_all_read() {
    for report in [
        r#"It grew [S3: "up a lot"]."#,
        r#"It grew [S3 "up a lot"]."#,
        r#"It grew [S3, p. 4: "up a lot"]."#,
        "It grew [S3: “up a lot”.]",
        "It grew [S3: 'up a lot']",
        "It grew [S3: up a lot]",
        r#"It grew [S3: "up a lot]"#,
        r#"It grew (S3: "up a lot")."#,
        r#"It grew [Source S3: "up a lot"]."#,
        "增长了【S3：「up a lot」】。",
        r#"It went "up a lot" [S3]."#,
        r#"It grew [S3: "up a lot", p. 4]."#,
    ] {
        let cited = cited(report).concat().replace('"', "");
        assert_eq!(cited, "3=up a lot", "{report}");
        let followed = self::cited(&format!(r#"{report} Then it fell [S4: "down"]."#)).concat().replace('"', "");
        assert_eq!(followed, "3=up a lot4=down", "{report}");
    }
    assert_eq!(cited(r#"[S1: "she said "no" [twice]"] and [S2]"#), [r#"1=she said "no" [twice]"#, "2="]);
    assert_eq!(cited(r#"[S1: "a"; S2: "b"] [S3, S4] [S5: "c"; "d"]"#), ["1=a", "2=b", "3=", "4=", "5=c", "5=d"]);
    assert_eq!(
        cited(r#"It went "up" ([News](https://a.org/b)) or [https://c.org: "down"]."#),
        ["https://a.org/b=up", "https://c.org=down"]
    );
    assert_eq!(cited(r#"1. "A title", https://a.org/b"#), ["https://a.org/b="]);
}

#[test]
fn a_link_in_brackets_is_read_whole_and_its_shortened_text_is_no_link() {
    for link in
        ["https://a.org/wiki/Apple_Inc.", "https://a.org/wiki/2024年奥运会", "https://a.org/wiki/Mercury_(planet)"]
    {
        for report in [format!("See [it]({link})."), format!("See <{link}>."), format!("[https://a.org/wi…](<{link}>)")]
        {
            assert_eq!(cited(&report), [format!("{link}=")], "{report}");
        }
    }
}

#[test]
fn what_only_looks_like_a_citation_is_none() {
    for report in
        ["Amazon (S3) is storage", "an [S3 bucket] here", "```\n[S1: \"code\"]\n```", "[S1", "[1] and [see above]"]
    {
        assert_eq!(cited(report), [""; 0], "{report}");
    }
}

#[test]
fn no_text_makes_the_checks_panic() {
    let mut rng = crate::seeded();
    let pieces = [
        "[S1",
        "【S2",
        "(S3",
        ":",
        "：",
        "\"",
        "“",
        "”",
        "'",
        "]",
        "】",
        ")",
        "(",
        "](",
        "[",
        " ",
        "\n",
        "\n\n",
        "https://a.org/",
        "www.",
        "1",
        "0",
        ",",
        ".",
        "%",
        "万",
        "亿",
        "百分之",
        "点",
        "十",
        "两",
        "成",
        "多",
        "twenty",
        "-",
        "-\n",
        "million",
        "…",
        "é",
        "ﬁ",
        "İ",
        "`",
        "```",
        "; S4",
        "\u{e000}",
        "a",
        "*",
    ];
    let mut text = || (0..rng.usize(..25)).map(|_| *rng.choice(&pieces).unwrap()).collect::<String>();
    for _ in 0..3000 {
        let (report, source) = (text(), text());
        let archive = Contents::default();
        assert!(
            cited_report(&archive, &report).citations.iter().all(|citation| citation.source.is_none()),
            "{report:?}"
        );
        assert!(!findings(&archive, &report).is_empty());
        assert_eq!(unverified(&report, &[&source, &report]), [""; 0], "{report:?}");
        let quotable = Quotable::new(&source);
        for span in [quotable.find(&report), quotable.closest(&report).map(|(_, span)| span)].into_iter().flatten() {
            assert!(source.get(span).is_some(), "{report:?} in {source:?}");
        }
    }
}
