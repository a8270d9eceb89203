//! Suggests roles from the words of a request. It is only a hint: the model decides.

use std::{cmp::Reverse, ops::Range, sync::Arc};

use crate::Role;

/// What follows is pasted material rather than the request.
const MAX_CHARS: usize = 1_000;

struct Match<'a> {
    role: usize,
    keyword: &'a str,
    span: Range<usize>,
}

pub(crate) fn suggest<'a>(roles: &'a [Arc<Role>], text: &str) -> Vec<&'a str> {
    let text: String = text.chars().take(MAX_CHARS).flat_map(char::to_lowercase).collect();
    let words = words(&text);
    let mut matches = Vec::new();
    for (role, keyword) in roles.iter().enumerate().flat_map(|(n, role)| role.keywords.iter().map(move |k| (n, k))) {
        let mut found = |span| matches.push(Match { role, keyword, span });
        if keyword.chars().all(|c| is_letter(c) || c == ' ' || c == '-') {
            (0..words.len()).filter_map(|start| phrase_at(&text, &words[start..], keyword)).for_each(&mut found);
        } else {
            text.match_indices(keyword.as_str()).for_each(|(start, _)| found(start..start + keyword.len()));
        }
    }

    // "Source code" is no reason to suggest whoever lists "source".
    let is_inside_longer = |span: &Range<usize>| {
        matches.iter().any(|m| m.span.len() > span.len() && m.span.start <= span.start && span.end <= m.span.end)
    };
    let mut kept: Vec<&Match> = matches.iter().filter(|m| !is_inside_longer(&m.span)).collect();
    kept.dedup_by_key(|m| (m.role, m.keyword));
    let mut ranked: Vec<_> = kept
        .chunk_by(|a, b| a.role == b.role)
        .map(|own| (Reverse(own.len()), own.iter().map(|m| m.span.start).min(), own[0].role))
        .collect();
    ranked.sort();
    ranked.into_iter().map(|(.., role)| roles[role].id.as_str()).collect()
}

/// Of a script that puts spaces between words, so that "做个PPT吧" holds the word "ppt".
fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{0e00}'
}

fn words(text: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (start, letter) in text.char_indices().filter(|(_, c)| is_letter(*c)) {
        let end = start + letter.len_utf8();
        match words.last_mut() {
            Some(word) if word.end == start => word.end = end,
            _ => words.push(start..end),
        }
    }
    words
}

fn phrase_at(text: &str, words: &[Range<usize>], phrase: &str) -> Option<Range<usize>> {
    let mut span = words.first()?.clone();
    if text.as_bytes().get(span.start) != phrase.as_bytes().first() {
        return None;
    }
    for (position, base) in phrase.split([' ', '-']).enumerate() {
        span.end = words.get(position).filter(|word| is_form_of(&text[(*word).clone()], base))?.end;
    }
    Some(span)
}

/// Inflects the keyword instead of stemming the text, which would find "theme" in "them" and "news" in "new".
fn is_form_of(word: &str, base: &str) -> bool {
    let Some(last) = base.chars().next_back() else { return false };
    let Some(ending) = word.strip_prefix(&base[..base.len() - last.len_utf8()]) else { return false };
    match (last, ending.strip_prefix(last)) {
        (_, Some("")) => true,
        _ if base.len() < 3 => false,
        ('e', Some(suffix)) => matches!(suffix, "s" | "d"),
        ('e', None) => matches!(ending, "ing" | "ings"),
        ('y', None) => matches!(ending, "ies" | "ied"),
        ('s' | 'x' | 'z' | 'h' | 'o', Some("es")) | (_, Some("s" | "ed" | "ing" | "ings")) => true,
        (_, Some(suffix)) => matches!(suffix.strip_prefix(last), Some("ed" | "ing")),
        (_, None) => false,
    }
}
