//! unsafe_reviewer, a profile in Rust. It uses no SDK: it asks for each file's syntax tree, and reads that itself.
//!
//!   rustc profile.rs -O --edition 2021 --crate-type cdylib --target wasm32-unknown-unknown -C strip=symbols -o unsafe_reviewer.wasm

mod json;
mod wasi;

use json::{quote, Value};

const DESCRIPTION: &str = r#"{"abi": 2, "profiles": [{
  "id": "unsafe_reviewer", "version": "1.0.0", "display_name": "Unsafe Reviewer", "focus": "unsafe Rust", "paths": ["*.rs"],
  "checklist": "For each unsafe block, find the invariant that it needs, and a safe caller that can break it."
}]}"#;

#[no_mangle]
pub extern "C" fn _start() {
    let input = wasi::read_stdin();
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let request = json::parse(&mut String::from_utf8_lossy(parts.next().unwrap()).chars().peekable());
    match request.get("op").text.as_str() {
        "describe" => wasi::write_stdout(DESCRIPTION),
        "check" => wasi::write_stdout(&check(&request, parts.next().unwrap_or_default())),
        _ => wasi::write_stdout(r#"{"diagnostics": []}"#),
    }
}

fn check(request: &Value, mut tail: &[u8]) -> String {
    let mut texts = request.get("sizes").items.iter().map(|size| {
        let text: &[u8];
        (text, tail) = tail.split_at(size.text.parse().unwrap());
        text
    });
    // The files that gain a line with the word, and the numbers of those lines.
    let mut suspects: Vec<(&str, Vec<usize>)> = Vec::new();
    for file in &request.get("files").items {
        texts.next(); // The head_text, which this profile does not want.
        let lines: Vec<usize> = file.get("hunks").items.iter().flat_map(|hunk| unsafe_lines(hunk, texts.next().unwrap())).collect();
        if !lines.is_empty() {
            suspects.push((&file.get("path").text, lines));
        }
    }
    let answers = &request.get("lookups").items;
    if answers.is_empty() {
        let list = |prefix: &str| suspects.iter().map(|(path, _)| quote(&format!("{prefix}{path}"))).collect::<Vec<_>>().join(",");
        return format!(r#"{{"lookups": [{}], "again": [{}]}}"#, list("tree:"), list(""));
    }
    let (mut signals, mut error) = (Vec::new(), String::new());
    for answer in answers {
        let (text, tree) = (texts.next().unwrap(), texts.next().unwrap());
        let (path, lines) = suspects.iter().find(|(path, _)| answer.get("ref").text == format!("tree:{path}")).unwrap();
        if tree.is_empty() {
            error = format!("{path}: {}", answer.get("error").text);
            continue;
        }
        for line in unexplained_blocks(text, tree).into_iter().filter(|line| lines.contains(line)) {
            signals.push(format!(
                r#"{{"rule_id": "unsafe_reviewer/unexplained", "path": {}, "line": {line}, "message": "Say in a SAFETY comment why this block is sound."}}"#,
                quote(path)
            ));
        }
    }
    format!(r#"{{"signals": [{}], "error": {}}}"#, signals.join(","), quote(&error))
}

fn unsafe_lines(hunk: &Value, text: &[u8]) -> Vec<usize> {
    let text = String::from_utf8_lossy(text);
    let kept = text.lines().filter(|line| !line.starts_with(['-', '\\']));
    let numbered = kept.zip(hunk.get("new_start").text.parse::<usize>().unwrap()..);
    numbered.filter(|(line, _)| line.starts_with('+') && line.contains("unsafe")).map(|(_, number)| number).collect()
}

/// The lines of the unsafe blocks that have no SAFETY comment right above them.
fn unexplained_blocks(text: &[u8], tree: &[u8]) -> Vec<usize> {
    let word = |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let (names, nodes) = tree[4..].split_at(word(tree, 0));
    let names: Vec<&[u8]> = names.split(|&byte| byte == 0).collect();
    let starts = nodes.chunks(20).filter(|node| names[word(node, 0) & 0x7fff] == b"unsafe_block").map(|node| word(node, 4));
    starts
        .filter_map(|start| {
            let before = String::from_utf8_lossy(&text[..start]);
            let mut comments = before.rsplit('\n').skip(1).take_while(|line| line.trim_start().starts_with("//"));
            (!comments.any(|line| line.contains("SAFETY"))).then(|| before.split('\n').count())
        })
        .collect()
}
