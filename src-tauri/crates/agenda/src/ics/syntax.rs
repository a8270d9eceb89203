//! Content lines and the components that they form.

const MAX_DEPTH: usize = 16;
const MAX_LINE_OCTETS: usize = 75;

#[derive(Default)]
pub(super) struct Component<'a> {
    name: &'a str,
    properties: Vec<Property<'a>>,
    children: Vec<Self>,
}

pub(super) struct Property<'a> {
    name: &'a str,
    parameters: &'a str,
    pub value: &'a str,
}

impl<'a> Component<'a> {
    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Property<'a>> {
        self.properties.iter().filter(move |property| property.name.eq_ignore_ascii_case(name))
    }

    pub fn get(&self, name: &'static str) -> Option<&Property<'a>> {
        self.all(name).find(|property| !property.value.is_empty())
    }

    pub fn says(&self, name: &'static str, value: &str) -> bool {
        self.all(name).any(|property| property.value.eq_ignore_ascii_case(value))
    }

    pub fn text(&self, name: &'static str) -> String {
        self.get(name).map(|property| unescape(property.value)).unwrap_or_default()
    }

    pub fn children(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name.eq_ignore_ascii_case(name))
    }
}

impl<'a> Property<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let head = split_unquoted(line, ':').next()?;
        let (name, parameters) = head.split_once(';').unwrap_or((head, ""));
        let is_name = name.trim().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        is_name.then_some(Self { name: name.trim(), parameters, value: line.get(head.len() + 1..)?.trim() })
    }

    pub fn parameter(&self, name: &str) -> Option<&'a str> {
        let mut pairs = split_unquoted(self.parameters, ';').filter_map(|pair| pair.split_once('='));
        pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim().trim_matches('"'))
    }
}

fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |c| {
        quoted ^= c == '"';
        c == separator && !quoted
    })
}

/// Joins folded lines. It works on bytes, because some calendars fold in the middle of a character.
pub(super) fn unfold(bytes: &[u8]) -> Vec<u8> {
    let mut joined = Vec::with_capacity(bytes.len());
    for line in bytes.split(|byte| matches!(byte, b'\r' | b'\n')) {
        match line {
            [] => {}
            [b' ' | b'\t', rest @ ..] if !joined.is_empty() => joined.extend_from_slice(rest),
            _ if joined.is_empty() => joined.extend_from_slice(line),
            _ => joined.extend([b"\n", line].concat()),
        }
    }
    joined
}

/// Returns a nameless root that holds the file's components. Text around them is passed over.
pub(super) fn parse(text: &str) -> Result<Component<'_>, String> {
    let (mut open, mut current) = (Vec::new(), Component::default());
    // iCloud writes the lines of an address as they are, unfolded.
    let mut has_apple_place = false;
    for line in text.lines() {
        has_apple_place =
            line.starts_with("X-APPLE-STRUCTURED-LOCATION") || has_apple_place && !line.starts_with("END:");
        let shown = || line.chars().take(60).collect::<String>();
        match Property::parse(line) {
            Some(Property { name, value, .. }) if name.eq_ignore_ascii_case("BEGIN") => {
                if open.len() == MAX_DEPTH {
                    return Err(format!("its parts are nested more than {MAX_DEPTH} deep"));
                }
                open.push(std::mem::replace(&mut current, Component { name: value, ..Component::default() }));
            }
            Some(Property { name, value, .. }) if name.eq_ignore_ascii_case("END") => {
                let parent = open.pop().filter(|_| value.eq_ignore_ascii_case(current.name));
                let parent = parent.ok_or_else(|| format!("\"{}\" has no matching BEGIN", shown()))?;
                let finished = std::mem::replace(&mut current, parent);
                current.children.push(finished);
            }
            _ if open.is_empty() => {}
            Some(property) => current.properties.push(property),
            None if has_apple_place => {}
            None => return Err(format!("the line \"{}\" is not of the form NAME:value", shown())),
        }
    }
    if !open.is_empty() {
        return Err(format!("it stops before END:{}, so it was probably cut short", current.name));
    }
    Ok(current)
}

fn unescape(value: &str) -> String {
    let mut text = String::with_capacity(value.len());
    let mut chars = value.chars().peekable();
    while let Some(c) = chars.next() {
        text.push(match chars.next_if(|next| c == '\\' && "nN,;\\".contains(*next)) {
            Some('n' | 'N') => '\n',
            escaped => escaped.unwrap_or(c),
        });
    }
    text
}

#[derive(Default)]
pub(super) struct Writer(pub String);

impl Writer {
    pub fn line(&mut self, head: &str, value: &str) {
        let mut room = MAX_LINE_OCTETS;
        for c in head.chars().chain([':']).chain(value.chars()).filter(|c| !c.is_control() || *c == '\t') {
            if c.len_utf8() > room {
                self.0.push_str("\r\n ");
                room = MAX_LINE_OCTETS - 1;
            }
            self.0.push(c);
            room -= c.len_utf8();
        }
        self.0.push_str("\r\n");
    }

    pub fn text(&mut self, name: &str, text: &str) {
        if !text.is_empty() {
            self.line(name, &text.replace('\\', "\\\\").replace(';', "\\;").replace(',', "\\,").replace('\n', "\\n"));
        }
    }

    pub fn component(&mut self, name: &str, fill: impl FnOnce(&mut Self)) {
        self.line("BEGIN", name);
        fill(self);
        self.line("END", name);
    }
}
