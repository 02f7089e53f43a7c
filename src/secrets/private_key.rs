//! Armoured private keys, as files or inside string literals.

use std::ops::Range;

use memchr::memmem;

use super::{Kind, Secret, character_classes};

const BEGIN: &str = "-----BEGIN ";
/// Room for the armour's own header lines and for the quoting of a string literal.
const LONGEST_PREAMBLE: usize = 300;
const LONGEST_KEY: usize = 32 * 1024;
const SHORTEST_LINE_OF_KEY: usize = 40;

pub(super) fn find(text: &str) -> impl Iterator<Item = Secret> {
    memmem::find_iter(text.as_bytes(), BEGIN).filter_map(move |start| {
        let label_start = start + BEGIN.len();
        let (label, _) = window(text, label_start, 40).split_once("-----")?;
        let body_start = label_start + label.len() + "-----".len();
        let is_key = label.contains("PRIVATE KEY")
            && has_key_material(until_armour(window(text, body_start, LONGEST_PREAMBLE)));
        is_key.then(|| Secret { kind: Kind::PrivateKey, start, parts: body(text, body_start) })
    })
}

fn window(text: &str, start: usize, length: usize) -> &str {
    &text[start..text.floor_char_boundary(start + length)]
}

fn until_armour(text: &str) -> &str {
    text.split_once("-----").map_or(text, |(before, _)| before)
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || "+/=".contains(c)
}

fn has_key_material(text: &str) -> bool {
    text.split(|c| !is_base64(c))
        .any(|run| run.len() >= SHORTEST_LINE_OF_KEY && character_classes(run) > 1)
}

/// Up to the closing armour or, in a key that was cut off, to the last line of key material.
fn body(text: &str, start: usize) -> Vec<Range<usize>> {
    let body = until_armour(window(text, start, LONGEST_KEY));
    let is_closed = text[start + body.len()..].starts_with("-----END");
    let (mut parts, mut at, mut has_begun) = (Vec::new(), start, false);
    for line in body.split_inclusive('\n') {
        let is_material = has_key_material(line);
        if has_begun && !is_material && !is_closed {
            break;
        }
        has_begun |= is_material;
        if let (true, Some(first), Some(last)) =
            (has_begun, line.find(is_base64), line.rfind(is_base64))
        {
            parts.push(at + first..at + last + 1);
        }
        at += line.len();
    }
    parts
}
