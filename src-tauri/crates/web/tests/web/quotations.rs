use retinue_web::quotation::Quotable;

const SOURCE: &str = "The firm’s “best” year — sales rose 4.5% to **$1,500** million.\nIt can't be called\n  illegal, and is not profitable; \
    15 ofﬁces in 2019. 5 closed. The inter-\nnational unit grew by -3 points at the café.\n\n2023年，公司收入达１５万元（约合２万美元）。员工有十五万人。";

fn found(quotation: &str) -> Option<&'static str> {
    Quotable::new(SOURCE).find(quotation).map(|span| &SOURCE[span])
}

#[test]
fn how_text_is_set_is_forgiven() {
    for (quotation, passage) in [
        ("the firm's \"best\" year - sales", "The firm’s “best” year — sales"),
        ("The firm's 'best' year—sales rose 4.5%.", "The firm’s “best” year — sales rose 4.5%"),
        ("to $1,500 million", "to **$1,500** million"),
        ("It can’t be called illegal,", "It can't be called\n  illegal"),
        ("15 offices", "15 ofﬁces"),
        ("The international unit", "The inter-\nnational unit"),
        ("at the cafe\u{301}", "at the café"),
        ("2023 年, 公司收入达 15 万元(约合2万美元)", "2023年，公司收入达１５万元（约合２万美元）"),
        ("sales rose … $1,500 million", "sales rose 4.5% to **$1,500** million"),
        ("in 2019. … The international", "in 2019. 5 closed. The inter-\nnational"),
        ("in 2019. [...] The international", "in 2019. 5 closed. The inter-\nnational"),
        ("...grew by −3 points", "grew by -3 points"),
    ] {
        assert_eq!(found(quotation), Some(passage), "{quotation}");
    }
}

#[test]
fn no_changed_or_clipped_word_or_number_is_forgiven() {
    for quotation in [
        "sales fell 4.5%",
        "sales rose 45%",
        "sales rose 4",
        "5% to $1,500",
        "500 million",
        "to $1",
        "$1.500 million",
        "5 offices",
        "1 5 offices",
        "in 2019.5",
        "It can",
        "legal, and",
        "is profitable",
        "is … profitable",
        "3 points",
        "grew by 3 points",
        "The FIRM's",
        "收入达51万元",
        "收入达15",
        "五万人",
        "million … sales rose",
        "",
        "…",
        "\"",
        "4.5% rose sales",
    ] {
        assert_eq!(found(quotation), None, "{quotation}");
    }
}

#[test]
fn a_misquotation_leads_to_the_passage_that_it_came_from() {
    let closest = |quotation| Quotable::new(SOURCE).closest(quotation).map(|(_, span)| &SOURCE[span]);
    assert_eq!(closest("sales rose 5.4% to $1,500 million"), Some("sales rose 4.5% to **$1,500** million"));
    assert_eq!(closest("an entirely invented remark"), None);
}

#[test]
fn any_run_of_words_is_found_however_it_is_spaced_and_none_with_a_word_changed() {
    let mut rng = crate::seeded();
    for _ in 0..300 {
        let word = |rng: &mut fastrand::Rng| match rng.u8(..4) {
            0 => format!("{}.{}", rng.u32(1..900), rng.u8(..10)),
            1 => std::iter::repeat_with(|| rng.char('山'..='崇')).take(3).collect(),
            _ => std::iter::repeat_with(|| rng.lowercase()).take(6).collect(),
        };
        let words: Vec<String> = std::iter::repeat_with(|| word(&mut rng)).take(40).collect();
        let source: String =
            words.iter().flat_map(|word| [word, *rng.choice(&[" ", "\n", "\u{a0}", " \t", "\r\n"]).unwrap()]).collect();
        let start = rng.usize(..30);
        let mut quoted = words[start..start + rng.usize(3..10)].to_vec();
        let source = Quotable::new(&source);
        assert!(source.find(&quoted.join(" ")).is_some(), "{quoted:?}");
        let changed = rng.usize(..quoted.len());
        quoted[changed] = match rng.bool() {
            true => format!("{}7{}", quoted[changed], "x"),
            false => quoted[changed].chars().rev().chain(['q']).collect(),
        };
        assert_eq!(source.find(&quoted.join(" ")), None, "{quoted:?}");
    }
}
