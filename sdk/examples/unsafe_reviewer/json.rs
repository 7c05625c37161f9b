//! As much JSON as the host's requests need, so that the example builds with no crate.

use std::iter::Peekable;
use std::str::Chars;

/// A scalar has its text, a list its items, and an object its keys and values in turn.
#[derive(Default)]
pub struct Value {
    pub text: String,
    pub items: Vec<Value>,
}

static ABSENT: Value = Value { text: String::new(), items: Vec::new() };

impl Value {
    pub fn get(&self, key: &str) -> &Value {
        self.items.chunks(2).find(|member| member[0].text == key).map_or(&ABSENT, |member| &member[1])
    }
}

pub fn parse(rest: &mut Peekable<Chars>) -> Value {
    let mut value = Value::default();
    match rest.next().unwrap() {
        '{' | '[' => {
            while rest.next_if(|c| "}]".contains(*c)).is_none() {
                value.items.push(parse(rest));
                rest.next_if(|c| ",:".contains(*c));
            }
        }
        '"' => {
            while let Some(c) = rest.next().filter(|c| *c != '"') {
                value.text.push(if c == '\\' { escaped(rest) } else { c });
            }
        }
        first => value.text.extend([first].into_iter().chain(std::iter::from_fn(|| rest.next_if(|c| !",}]".contains(*c))))),
    }
    value
}

fn escaped(rest: &mut Peekable<Chars>) -> char {
    match rest.next().unwrap() {
        'u' => char::from_u32(u32::from_str_radix(&rest.take(4).collect::<String>(), 16).unwrap()).unwrap_or('?'),
        c => "bfnrt".find(c).map_or(c, |i| b"\x08\x0c\n\r\t"[i] as char),
    }
}

pub fn quote(text: &str) -> String {
    let escape = |c: char| if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
