//! Excel formulas as trees.

use std::sync::LazyLock;

use regex::Regex;

pub const MAX_ROWS: u32 = 1_048_576;
const MAX_COLUMNS: u32 = 16_384;
/// Excel's own limit, which also bounds how deeply a formula nests.
const MAX_LENGTH: usize = 8192;
/// From the loosest binding to the tightest.
const OPERATORS: [&[&str]; 5] = [&["<=", ">=", "<>", "=", "<", ">"], &["&"], &["+", "-"], &["*", "/"], &["^"]];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)^(?:
        "(?<text>(?:[^"]|"")*)"
        | (?:(?:'(?<quoted>(?:[^'\[]|'')+)'|(?<sheet>[\w.]+))!)?
          (?<area>\$?[A-Za-z]{1,3}\$?[0-9]+(?::\$?[A-Za-z]{1,3}\$?[0-9]+)?|\$?[A-Za-z]{1,3}:\$?[A-Za-z]{1,3}|\$?[0-9]+:\$?[0-9]+)(?:[^\w.(!]|$)
        | (?<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
        | (?<name>[\w.]+)
    )"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Row and column, from 0.
pub type Position = (u32, u32);

#[derive(Clone, Debug)]
pub struct Area {
    pub sheet: Option<String>,
    pub first: Position,
    pub last: Position,
}

#[derive(Clone, Debug)]
pub enum Formula {
    Number(f64),
    Text(String),
    /// `TRUE`, `FALSE` or a defined name, in capitals.
    Name(String),
    Area(Area),
    Binary(&'static str, Box<[Formula; 2]>),
    Call(String, Vec<Formula>),
    /// An argument that was left out, or a list in braces.
    Opaque,
}

/// Reads an address such as `B12` or `$B$12`.
pub fn position(address: &str) -> Option<Position> {
    let (row, column) = corner(address)?;
    Some((row?, column?))
}

/// One end of a range, in which the row or the column may be left out.
fn corner(address: &str) -> Option<(Option<u32>, Option<u32>)> {
    let address = address.trim().replace('$', "").to_ascii_uppercase();
    let (letters, digits) = address.split_at(address.find(|c: char| !c.is_ascii_uppercase()).unwrap_or(address.len()));
    let column = letters
        .bytes()
        .fold(0_u32, |column, letter| column.saturating_mul(26).saturating_add(u32::from(letter - b'A' + 1)));
    let row = if digits.is_empty() { None } else { Some(digits.parse::<u32>().ok()?.checked_sub(1)?) };
    (column <= MAX_COLUMNS && row.is_none_or(|row| row < MAX_ROWS)).then_some((row, column.checked_sub(1)))
}

impl Area {
    pub fn parse(sheet: Option<String>, text: &str) -> Option<Self> {
        let (from, to) = text.split_once(':').unwrap_or((text, text));
        let (from, to) = (corner(from)?, corner(to)?);
        let (from, to) = (
            (from.0.unwrap_or(0), from.1.unwrap_or(0)),
            (to.0.unwrap_or(MAX_ROWS - 1), to.1.unwrap_or(MAX_COLUMNS - 1)),
        );
        Some(Self { sheet, first: (from.0.min(to.0), from.1.min(to.1)), last: (from.0.max(to.0), from.1.max(to.1)) })
    }

    pub fn contains(&self, (row, column): Position) -> bool {
        (self.first.0..=self.last.0).contains(&row) && (self.first.1..=self.last.1).contains(&column)
    }
}

impl Formula {
    /// On failure, says where reading stopped.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_LENGTH {
            return Err(format!("it is longer than {MAX_LENGTH} characters"));
        }
        let mut parser = Parser(text.trim().trim_start_matches('='));
        let formula = parser.binary(0).filter(|_| parser.0.trim().is_empty());
        formula.ok_or_else(|| match parser.0.trim() {
            "" => "it ends too soon".to_owned(),
            rest => format!("it cannot be read from `{}`", rest.chars().take(20).collect::<String>()),
        })
    }

    /// This formula and all that it is made of.
    pub fn parts(&self) -> Vec<&Self> {
        let inner: &[Self] = match self {
            Self::Binary(_, operands) => &operands[..],
            Self::Call(_, arguments) => arguments,
            _ => &[],
        };
        std::iter::once(self).chain(inner.iter().flat_map(Self::parts)).collect()
    }
}

struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn binary(&mut self, level: usize) -> Option<Formula> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            left = Formula::Binary(operator, Box::new([left, self.binary(level + 1)?]));
        }
        Some(left)
    }

    /// In Excel a sign binds tighter than a power: -2^2 is 4.
    fn unary(&mut self) -> Option<Formula> {
        if self.eat("-") {
            return Some(Formula::Binary("-", Box::new([Formula::Number(0.0), self.unary()?])));
        }
        self.eat("+");
        let mut operand = self.operand()?;
        while self.eat("%") {
            operand = Formula::Binary("/", Box::new([operand, Formula::Number(100.0)]));
        }
        Some(operand)
    }

    fn operand(&mut self) -> Option<Formula> {
        if self.eat("(") {
            return self.binary(0).filter(|_| self.eat(")"));
        }
        if self.eat("{") {
            while !self.eat("}") {
                self.unary().filter(|item| !matches!(item, Formula::Call(..)))?;
                let _ = self.eat(",") || self.eat(";");
            }
            return Some(Formula::Opaque);
        }
        let rest = self.0.trim_start();
        let token = TOKEN.captures(rest)?;
        if let Some(area) = token.name("area") {
            let sheet = token.name("quoted").or(token.name("sheet")).map(|name| name.as_str().replace("''", "'"));
            let parsed = Area::parse(sheet, area.as_str())?;
            self.0 = &rest[area.end()..];
            return Some(Formula::Area(parsed));
        }
        self.0 = &rest[token[0].len()..];
        if let Some(text) = token.name("text") {
            return Some(Formula::Text(text.as_str().replace("\"\"", "\"")));
        }
        if let Some(number) = token.name("number") {
            return number.as_str().parse().ok().map(Formula::Number);
        }
        let name = token["name"].to_uppercase().replace("_XLFN.", "");
        if !self.eat("(") {
            return Some(Formula::Name(name));
        }
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return None;
            }
            arguments.push(if self.0.trim_start().starts_with([',', ')']) { Formula::Opaque } else { self.binary(0)? });
        }
        Some(Formula::Call(name, arguments))
    }
}
