use retinue_web::unverified;

#[test]
fn rounding_and_notation_are_allowed_for() {
    for (reply, source) in [
        ("$4.2 billion", "revenue was 4,213,000,000 dollars"),
        ("$4.2bn", "US$4,180 million"),
        ("4.2M users", "4,200,000 users"),
        ("42亿美元", "$4.2 billion"),
        ("1.5 billion", "15亿人"),
        ("1亿2000万", "120 million"),
        ("三千五百万", "35 million"),
        ("35,000", "三万五"),
        ("两亿三千万", "230,000,000"),
        ("一点五亿", "150 million"),
        ("百分之十二", "12.3%"),
        ("近三成", "28 percent"),
        ("１２．５％", "12.5 per cent"),
        ("13%", "12.6%"),
        ("12.5%", "a share of 0.125"),
        ("12.5%", "| margin (%) |\n| 12.5 |"),
        ("4.2 million", "| users (millions) |\n| 4.2 |"),
        ("1,200 shops", "1,234 shops"),
        ("about 500", "530 people"),
        ("over 1.2 million", "1,280,000"),
        ("500多万", "5,400,000"),
        ("1234.5", "1.234,5"),
        ("1,234,567", "1 234 567"),
        ("3 to 5 million", "between 3,000,000 and 5,000,000"),
        ("10–20%", "from 10% up to 20%"),
        ("forty-two percent", "42%"),
        ("42 shops and 3 depots", "forty-two shops, three depots"),
        ("2024年3月5日", "on March 5, 2024"),
        ("5 March 2024", "2024-03-05"),
        ("down 3%", "-3%"),
        ("17 and 2.5", "a,17,2.5,b"),
        ("closed at 185.64", "2024-01-02,187.15,188.44,183.89,185.64,82488700"),
        ("120 units", "Widgets,120,450"),
        ("50%", "half of them"),
        ("5千米", "5 km"),
        ("$0.03", "cost: $0.0312"),
    ] {
        assert_eq!(unverified(reply, &[source]), [""; 0], "{reply} from {source}");
    }
}

#[test]
fn a_changed_figure_is_named_as_the_reply_wrote_it() {
    for (reply, source, figure) in [
        ("It made $4.2 million.", "$4.2 billion", "4.2 million"),
        ("Turnover $500 million", "$400 million", "500 million"),
        ("It made $4.3 billion.", "$4.21 billion", "4.3 billion"),
        ("收入4.2亿美元", "$4.2 billion", "4.2亿"),
        ("Up 45%.", "up 54%, in 45 shops", "45%"),
        ("Up 40%.", "up 43%", "40%"),
        ("500 people", "530 people", "500"),
        ("about 500 people", "800 people", "500"),
        ("in 2020", "in 2021", "2020"),
        ("8 people", "seven people", "8"),
        ("12.50 a share", "12.54 a share", "12.50"),
        ("增长百分之二十", "增长12%", "百分之二十"),
        ("有三百五十人", "有305人", "三百五十"),
        ("It has fifteen shops", "50 shops", "fifteen"),
    ] {
        assert_eq!(unverified(reply, &[source]), [figure], "{reply} from {source}");
    }
}

#[test]
fn names_numbering_and_figures_of_speech_are_not_figures() {
    let reply = "1. One of the two plans, Q3 and v2.1 [4], is in `a/17.rs` and notes-2024.md (t-k3m9).\n\
                 2) Millions may like it.\n## 3. 一些内容十分重要，千万别忘，万一不行，一成不变，两个都行。";
    assert_eq!(unverified(reply, &[]), [""; 0]);
}

#[test]
fn a_link_must_be_in_a_source_and_its_digits_are_no_figures() {
    let source = "- S1: [News](<https://www.news.org/2024/77/>) and other.org/b";
    let reply = "See [this](http://news.org/2024/77#top), https://other.org/b and https://news.org/2024/78.";
    assert_eq!(unverified(reply, &[source]), ["https://news.org/2024/78"]);
}

#[test]
fn any_figure_survives_being_rounded_and_rewritten_and_none_survives_being_changed() {
    let mut rng = crate::seeded();
    for _ in 0..2000 {
        let value = rng.u64(10_000_000..900_000_000_000) as f64;
        let notations = [(" million", 1e6), ("万", 1e4), ("m", 1e6), ("亿", 1e8), ("bn", 1e9)];
        let (unit, scale) =
            rng.choice(notations.into_iter().filter(|(_, scale)| value > scale * 5.0).collect::<Vec<_>>()).unwrap();
        let written = |value: f64, decimals: usize| format!("{:.decimals$}{unit}", value / scale);
        let (source, decimals) = (format!("It was {value} in all."), rng.usize(..3));
        assert_eq!(unverified(&written(value, decimals), &[&source]), [""; 0], "{source}");
        let changed = written(value * rng.choice([0.1, 0.7, 1.3, 10.0]).unwrap(), decimals);
        assert_eq!(unverified(&changed, &[&source]), [changed.as_str()], "{source}");
    }
}

#[test]
fn a_page_of_endless_repetition_is_scanned_like_any_other() {
    for piece in ["1亿", "万", "1-", "http://[", "百分之", "1 to "] {
        assert_eq!(unverified("77.7 at https://a.org", &[&format!("1{}", piece.repeat(20_000))]).len(), 2, "{piece}");
    }
}

#[test]
fn digits_in_an_id_or_a_hash_bear_out_no_figure() {
    for code in ["t-ab99cdefgh", "t-99abcdefgh", "t-abcdefgh99", "t-a2b99c3def", "/tmp/run-x99abc/a.md", "9fc99e1"] {
        assert_eq!(unverified("It took 99 minutes.", &[&format!("Task {code} is done.")]), ["99"], "{code}");
    }
    assert_eq!(unverified("It covers 2024.", &["See forecast2024.pdf"]), [""; 0]);
    assert_eq!(unverified("需要Python3.11", &["Python 3.11"]), [""; 0]);
    assert_eq!(unverified("RMB500million, not RMB600million", &["500 million yuan"]), ["600million"]);
    for source in ["99min", "FY99", "USD99m", "99x20", "99km2", "99Jan2024", "2024-01-31T99"] {
        assert_eq!(unverified("It took 99 minutes.", &[source]), [""; 0], "{source}");
    }
}
