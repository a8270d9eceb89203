//! What a query mentions, found before it is prepared so that only those tables and columns are read.

use unicode_normalization::UnicodeNormalization;

#[derive(PartialEq)]
enum Token {
    /// A keyword or a name, bare or quoted.
    Word(String),
    Text(String),
    Symbol(char),
}

pub struct Statement {
    /// The query, with each `/` made to divide exactly: 1/3 is a third, where SQLite alone would give 0.
    pub sql: String,
    tokens: Vec<Token>,
}

impl Statement {
    pub fn new(written: &str) -> Self {
        let written: String = written.nfc().collect();
        let (mut sql, mut tokens, mut rest) = (String::new(), Vec::new(), written.as_str());
        let is_in_word =
            |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$') || !letter.is_ascii();
        while let Some(first) = rest.chars().next() {
            let through =
                |start: usize, end: &str| rest[start..].find(end).map_or(rest.len(), |at| start + at + end.len());
            let length = match first {
                '-' if rest.starts_with("--") => through(2, "\n"),
                '/' if rest.starts_with("/*") => through(2, "*/"),
                '\'' | '"' | '`' | '[' => {
                    let (inside, length) = unquote(rest, if first == '[' { ']' } else { first });
                    tokens.push(if first == '\'' { Token::Text(inside) } else { Token::Word(inside) });
                    length
                }
                _ if is_in_word(first) => {
                    let length = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
                    tokens.push(Token::Word(rest[..length].to_owned()));
                    length
                }
                _ => {
                    // `*` and `/` bind equally and from the left, so this changes no grouping.
                    sql.push_str(if first == '/' { EXACTLY } else { "" });
                    tokens.extend((!first.is_whitespace()).then_some(Token::Symbol(first)));
                    1
                }
            };
            sql.push_str(&rest[..length]);
            rest = &rest[length..];
        }
        Self { sql, tokens }
    }

    /// A result column's name as the query's author wrote it.
    pub fn as_written(name: &str) -> String {
        name.replace(&format!("{EXACTLY}/"), "/")
    }

    /// Whether a name stands on its own: not as a function, and not before a column's name.
    pub fn mentions_column(&self, name: &str) -> bool {
        let stands_alone = |index: &usize| !matches!(self.tokens.get(index + 1), Some(Token::Symbol('(' | '.')));
        (0..self.tokens.len()).filter(|index| self.tokens[*index].is(name)).any(|index| stands_alone(&index))
    }

    /// How often a name stands where a table can.
    pub fn mentions_table(&self, name: &str) -> usize {
        let leads = |token: &Token| {
            matches!(token, Token::Symbol(',' | '(' | '.')) || ["from", "join", "in"].iter().any(|word| token.is(word))
        };
        let from = self.tokens.iter().position(|token| token.is("from")).unwrap_or(0);
        let is_qualifier = |index: usize| self.tokens.get(index + 1) == Some(&Token::Symbol('.'));
        (from + 1..self.tokens.len())
            .filter(|&index| self.tokens[index].is(name) && leads(&self.tokens[index - 1]) && !is_qualifier(index))
            .count()
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.tokens.iter().any(|token| matches!(token, Token::Text(own) if own == text))
    }

    /// Whether it takes in columns without naming them.
    pub fn takes_all_columns(&self) -> bool {
        let opens_a_column = |token: &Token| {
            matches!(token, Token::Symbol(',' | '.')) || ["select", "distinct", "all"].iter().any(|word| token.is(word))
        };
        self.has_word("natural")
            || self.tokens.windows(2).any(|pair| pair[1] == Token::Symbol('*') && opens_a_column(&pair[0]))
    }
}

const EXACTLY: &str = "*1.00";

impl Token {
    fn is(&self, word: &str) -> bool {
        matches!(self, Self::Word(own) if own.eq_ignore_ascii_case(word))
    }
}

/// What is inside the quotes that `text` starts with, and the length of it all.
fn unquote(text: &str, closing: char) -> (String, usize) {
    let (mut inside, mut letters) = (String::new(), text.char_indices().skip(1).peekable());
    while let Some((index, letter)) = letters.next() {
        if letter == closing && (closing == ']' || letters.next_if(|(_, next)| *next == closing).is_none()) {
            return (inside, index + 1);
        }
        inside.push(letter);
    }
    (inside, text.len())
}
