use crate::built_in;

#[test]
fn requests_in_either_language_suggest_their_role_first() {
    let cast = built_in();
    for (request, role) in [
        ("Could you look into what our competitors charge?", "researcher"),
        ("帮我调研一下短视频出海", "researcher"),
        ("What's the median order in orders.csv?", "analyst"),
        ("回测一下双均线策略", "quant"),
        ("I need this TRANSLATED", "translator"),
        ("写一封请假邮件", "writer"),
        ("Two more chapters, please", "novelist"),
        ("Pick colours and fonts for us", "designer"),
        ("画一只猫", "illustrator"),
        ("Record a voice-over", "voice-artist"),
        ("I've been debugging this all day", "developer"),
        ("做个PPT吧", "document-engineer"),
    ] {
        assert_eq!(cast.suggest(request).first(), Some(&role), "{request}");
    }
}

#[test]
fn only_whole_words_and_their_inflections_match() {
    let cast = built_in();
    for request in ["Tell them it's new", "The drawer is rusty", "What is the capital?", "I trust the barcode", "你好"]
    {
        assert_eq!(cast.suggest(request), [""; 0], "{request}");
    }
    for request in ["stories", "sketches", "narrating", "plotted", "studied"] {
        assert_eq!(cast.suggest(request).len(), 1, "{request}");
    }
}

#[test]
fn a_longer_keyword_hides_the_shorter_one_inside_it() {
    let cast = built_in();
    assert_eq!(cast.suggest("the source code"), ["developer"]);
    assert_eq!(cast.suggest("a moving average"), ["quant"]);
    assert_eq!(cast.suggest("数据库"), ["developer"]);
}

#[test]
fn a_request_in_several_parts_suggests_each_role_in_order() {
    assert_eq!(
        built_in().suggest("Research e-bikes, translate it, make a deck"),
        ["researcher", "translator", "document-engineer"]
    );
}

#[test]
fn any_text_gives_each_role_at_most_once() {
    let (cast, seed) = (built_in(), retinue_testkit::seed());
    let mut random = fastrand::Rng::with_seed(seed);
    let pieces = ["İ", "é", "code", " ", "-", "翻译", "s", "ing", "🙂", "c++", "\n", "draw", "ß", "K线"];
    for _ in 0..200 {
        let text: String = (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let roles = cast.suggest(&text);
        assert_eq!(roles.iter().collect::<std::collections::HashSet<_>>().len(), roles.len(), "seed {seed}");
    }
}

#[test]
fn most_requests_of_the_routing_set_suggest_their_role() {
    let Some(path) = retinue_testkit::shared("data/routing.jsonl") else { return };
    let (cast, text) = (built_in(), std::fs::read_to_string(path).unwrap());
    let (mut delegated, mut first, mut anywhere, mut needless) = (0, 0, 0, 0);
    for case in text.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()) {
        let suggested = cast.suggest(case["request"].as_str().unwrap());
        let Some(role) = case["role"].as_str() else {
            needless += usize::from(!suggested.is_empty());
            continue;
        };
        delegated += 1;
        first += usize::from(suggested.first() == Some(&role));
        anywhere += usize::from(suggested.contains(&role));
    }
    println!("of {delegated}, {first} first and {anywhere} anywhere; {needless} hints where none was due");
    assert!(anywhere * 4 >= delegated * 3);
}
