use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Whether a comment says one of `names` outside quotations and code, and its own words without that name.
pub fn addressed(markdown: &str, names: &[String]) -> (bool, String) {
    let (mut words, mut quoted) = (String::new(), 0);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_)) => quoted += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock) => quoted -= 1,
            _ if quoted > 0 => {}
            Event::Text(text) => words += &text.to_ascii_lowercase(),
            Event::Code(_) => words += " code ",
            _ => words.push(' '),
        }
    }
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || "-_/".contains(letter);
    let found = names.iter().find_map(|name| {
        let mut places = words.match_indices(name.as_str()).map(|(at, _)| at..at + name.len());
        places.find(|place| !words[..place.start].ends_with(is_part) && !words[place.end..].starts_with(is_part))
    });
    let is_addressed = found.map(|place| words.replace_range(place, " ")).is_some();
    (is_addressed, words)
}
