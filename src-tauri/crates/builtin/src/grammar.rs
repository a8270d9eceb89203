//! Turns tools' JSON Schemas into a GBNF grammar, so that a model can write only well-formed calls.

use std::collections::HashMap;
use std::fmt::Write;

use retinue_protocol::message::ToolSpec;
use serde_json::{Map, Value};

use crate::chat::{CALL_CLOSE, CALL_OPEN, CALL_SIGN, Dialect, call_opening};

/// llama.cpp writes a repetition out in full, and refuses long ones.
const MAX_REPEAT: u64 = 1000;

/// JSON that parses: no lone surrogate, and no number too large for a float.
const JSON: &str = r#"value ::= object | array | string | number | boolean | "null"
object ::= "{" (string colon value (comma string colon value)*)? "}"
array ::= "[" (value (comma value)*)? "]"
string ::= "\"" char* "\""
char ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" ([0-9a-cefA-CEF] hex | [dD] [0-7]) hex hex)
hex ::= [0-9a-fA-F]
natural ::= "0" | [1-9] [0-9]{0,14}
integer ::= "-"? natural
number ::= integer ("." [0-9]{1,15})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
colon ::= ":" " "?
comma ::= "," " "?
"#;

/// A reply is never empty, and holds at most one call.
pub fn for_reply(tools: &[ToolSpec], dialect: Dialect, must_call: bool) -> String {
    let mut grammar = Grammar { text: JSON.into(), rules: 0, references: HashMap::new() };
    let calls: Vec<_> = tools.iter().map(|tool| grammar.call(tool, dialect)).collect();
    let call = (!calls.is_empty()).then(|| grammar.rule(&calls.join(" | ")));
    let text = format!(r#"[^{CALL_SIGN} \n] [^\x00]*"#);
    let root = match (dialect, call) {
        (Dialect::Tagged, call) => grammar.text_then(call),
        (Dialect::Bare, None) => text,
        (Dialect::Bare, Some(call)) if must_call => call,
        (Dialect::Bare, Some(call)) => format!("{call} | {text}"),
    };
    grammar.define("root", &root);
    grammar.text
}

struct Grammar {
    text: String,
    rules: usize,
    references: HashMap<String, String>,
}

impl Grammar {
    fn define(&mut self, name: &str, body: &str) {
        let _ = writeln!(self.text, "{name} ::= {body}");
    }

    fn rule(&mut self, body: &str) -> String {
        self.rules += 1;
        let name = format!("r{}", self.rules);
        self.define(&name, body);
        name
    }

    /// Any text but none, in which the opening tag leads to `call` or cannot occur. Rule `seenN` has seen N of the
    /// tag's characters.
    fn text_then(&mut self, call: Option<String>) -> String {
        self.define("seen0", r#"([^<] seen0 | "<" seen1)?"#);
        for (seen, next) in CALL_OPEN.chars().enumerate().skip(1) {
            let onward = if seen + 1 < CALL_OPEN.len() { Some(format!("seen{}", seen + 1)) } else { call.clone() };
            let onward = onward.map(|rule| format!(r#" | "{next}" {rule}"#)).unwrap_or_default();
            self.define(&format!("seen{seen}"), &format!(r#"([^<{next}] seen0 | "<" seen1{onward})?"#));
        }
        r#"[^< \n] seen0 | "<" seen1"#.into()
    }

    fn call(&mut self, tool: &ToolSpec, dialect: Dialect) -> String {
        self.references.clear();
        let arguments = self.object(tool.parameters.as_object().unwrap_or(&Map::new()), &tool.parameters);
        let bare_name = literal(&format!("{CALL_SIGN}{}", tool.name));
        self.rule(&match dialect {
            Dialect::Tagged => {
                format!(r#""\n" {} {arguments} "}}\n" {}"#, literal(&call_opening(&tool.name)), literal(CALL_CLOSE))
            }
            Dialect::Bare if arguments == literal("{}") => bare_name,
            Dialect::Bare => format!(r#"{bare_name} " " {arguments}"#),
        })
    }

    /// What it cannot express (patterns, ranges, intersections) is left for the tool to check.
    fn schema(&mut self, schema: &Value, root: &Value) -> String {
        let Some(schema) = schema.as_object() else { return "value".into() };
        let list = |key| schema.get(key).and_then(Value::as_array).filter(|items| !items.is_empty());
        let choices: Vec<String> = if let Some(reference) = schema.get("$ref").and_then(Value::as_str) {
            return self.reference(reference, root);
        } else if let Some(only) = schema.get("const") {
            vec![literal(&only.to_string())]
        } else if let Some(values) = list("enum") {
            values.iter().map(|value| literal(&value.to_string())).collect()
        } else if let Some(kinds) = list("type") {
            kinds.iter().map(|kind| self.of_kind(kind.as_str(), schema, root)).collect()
        } else if schema.contains_key("properties") {
            return self.object(schema, root);
        } else if let Some(options) = list("anyOf").or(list("oneOf")).or(list("allOf").filter(|all| all.len() == 1))
            && !schema.contains_key("type")
        {
            options.iter().map(|option| self.schema(option, root)).collect()
        } else {
            return self.of_kind(schema.get("type").and_then(Value::as_str), schema, root);
        };
        self.rule(&choices.join(" | "))
    }

    /// Where a definition refers to itself, any value may stand.
    fn reference(&mut self, reference: &str, root: &Value) -> String {
        if let Some(rule) = self.references.get(reference) {
            return rule.clone();
        }
        self.references.insert(reference.into(), "value".into());
        let target = reference.strip_prefix('#').and_then(|pointer| root.pointer(pointer));
        let rule = self.schema(target.unwrap_or(&Value::Null), root);
        self.references.insert(reference.into(), rule.clone());
        rule
    }

    fn of_kind(&mut self, kind: Option<&str>, schema: &Map<String, Value>, root: &Value) -> String {
        let bounds = |min, max| {
            let bound = |key| schema.get(key).and_then(Value::as_u64).filter(|&bound| bound <= MAX_REPEAT);
            let min = bound(min).unwrap_or(0);
            (min, bound(max).map(|max| max.max(min)))
        };
        match kind {
            Some("object") => self.object(schema, root),
            Some("string") => {
                let (min, max) = bounds("minLength", "maxLength");
                self.rule(&format!(r#""\"" {} "\"""#, repeated("char", min, max)))
            }
            Some("array") => {
                let item = self.schema(schema.get("items").unwrap_or(&Value::Null), root);
                let (min, max) = bounds("minItems", "maxItems");
                let others = repeated(&format!("(comma {item})"), min.saturating_sub(1), max.map(|max| max.max(1) - 1));
                self.rule(&format!(r#""[" ({item} {others}){} "]""#, if min == 0 { "?" } else { "" }))
            }
            Some("integer") if schema.get("minimum").and_then(Value::as_f64) >= Some(0.0) => "natural".into(),
            Some(kind @ ("integer" | "number" | "boolean")) => kind.into(),
            Some("null") => literal("null"),
            _ => "value".into(),
        }
    }

    /// Properties come in the schema's order, which is how a grammar can have each at most once.
    fn object(&mut self, schema: &Map<String, Value>, root: &Value) -> String {
        let open = schema.get("additionalProperties").is_some_and(|extra| *extra != false);
        let properties = schema.get("properties").and_then(Value::as_object);
        let Some(properties) = properties.filter(|properties| !(open && properties.is_empty())) else {
            let value = self.schema(schema.get("additionalProperties").unwrap_or(&Value::Null), root);
            return self.rule(&format!(r#""{{" (string colon {value} (comma string colon {value})*)? "}}""#));
        };
        let required = schema.get("required").and_then(Value::as_array);
        // Built from the last property: how the members go on after a comma, and how they can begin.
        let (mut rest, mut beginnings, mut may_be_empty) = (String::new(), Vec::new(), true);
        for (name, property) in properties.iter().rev() {
            let name = Value::from(&**name);
            let member = format!("{} colon {}", literal(&name.to_string()), self.schema(property, root));
            let is_required = required.is_some_and(|names| names.contains(&name));
            if is_required {
                beginnings.clear();
                may_be_empty = false;
            }
            beginnings.push(format!("{member} {rest}"));
            rest = self.rule(&format!("(comma {member}){} {rest}", if is_required { "" } else { "?" }));
        }
        if beginnings.is_empty() {
            return literal("{}");
        }
        self.rule(&format!(r#""{{" ({}){} "}}""#, beginnings.join(" | "), if may_be_empty { "?" } else { "" }))
    }
}

fn repeated(item: &str, min: u64, max: Option<u64>) -> String {
    match max {
        Some(0) => String::new(),
        Some(max) => format!("{item}{{{min},{max}}}"),
        None => format!("{item}{{{min},}}"),
    }
}

/// `text` is JSON or a tag, so it has no control characters.
fn literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}
