use std::borrow::Cow;

/// At most about `most` characters of `text`: its start and its end, with a mark for what was left out.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    let length = if text.len() <= most { 0 } else { text.chars().count() };
    if length <= most {
        return Cow::Borrowed(text);
    }
    let offset = |characters| text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at);
    let (head, tail) = (&text[..offset(most - most / 4)], &text[offset(length - most / 4)..]);
    Cow::Owned(format!("{head}\n[… {} characters left out …]\n{tail}", length - most))
}
