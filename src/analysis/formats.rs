//! Format strings and the arguments that fill them.

use std::ops::Range;

use super::Analysis;
use crate::syntax::{Flag, Kind, Language, Node, Op};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `%s`
    Percent,
    /// `{}` and `{0}`
    Braces,
}

/// One use of a format string.
#[derive(Debug)]
pub struct Format<'t> {
    pub template: Node<'t>,
    pub style: Style,
    /// Named ones are `Pair`s.
    pub arguments: Vec<Node<'t>>,
}

/// A placeholder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hole {
    pub span: Range<usize>,
    pub slot: Slot,
    /// The `d` of `%05d`; `s` in the brace style.
    pub conversion: char,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Slot {
    /// Counted from 0.
    Position(usize),
    Name(String),
}

impl<'t> Analysis<'t> {
    /// The format that this call or `%` operation applies.
    pub fn format(&self, node: Node<'t>) -> Option<Format<'t>> {
        if node.is(Kind::Binary) {
            return self.percent_operation(node);
        }
        let call = node.of(Kind::Call)?;
        let is_text = |it: &Node<'t>| self.resolve(*it).is(Kind::String);
        if let Some(template) = call.receiver().filter(is_text) {
            let style = match (call.language(), call.name()?) {
                (Language::Python, "format") => Style::Braces,
                (Language::Java, "formatted") | (Language::Kotlin, "format") => Style::Percent,
                _ => return None,
            };
            return Some(Format { template, style, arguments: call.arguments().collect() });
        }
        let (style, position) = formatting_call(call)?;
        let mut arguments = call.arguments().skip(position);
        Some(Format { template: arguments.next()?, style, arguments: arguments.collect() })
    }

    fn percent_operation(&self, node: Node<'t>) -> Option<Format<'t>> {
        let (template, right) = node.operands().filter(|_| node.op() == Op::Remainder)?;
        let arguments = match right.kind() {
            Kind::List if node.language() == Language::Ruby || right.grammar() == "tuple" => {
                right.children().collect()
            }
            Kind::Map => right.children().collect(),
            _ => vec![right],
        };
        self.resolve(template).is(Kind::String).then_some(Format {
            template,
            style: Style::Percent,
            arguments,
        })
    }
}

/// The style of a library's formatting function, and which argument is the template.
fn formatting_call(call: Node) -> Option<(Style, usize)> {
    let by_position: &[&str] = match call.language() {
        Language::C | Language::Cpp => {
            &["printf", "fprintf sprintf dprintf asprintf syslog", "snprintf"]
        }
        Language::Go => {
            &["fmt.Sprintf fmt.Printf fmt.Errorf log.Printf log.Fatalf log.Panicf", "fmt.Fprintf"]
        }
        Language::Java | Language::Kotlin => &["String.format out.printf err.printf out.format"],
        Language::Php => &["sprintf printf", "fprintf"],
        Language::Ruby => &["sprintf format"],
        Language::JavaScript | Language::TypeScript => &["util.format"],
        Language::CSharp => &["string.Format String.Format AppendFormat"],
        Language::Rust if call.has(Flag::Macro) => {
            &["format print println eprint eprintln", "write writeln"]
        }
        _ => &[],
    };
    let position = by_position.iter().position(|paths| call.has_path(paths))?;
    let is_method = call.receiver().is_some_and(|it| !it.is_named("std"));
    match call.language() {
        Language::C | Language::Cpp | Language::Php | Language::Ruby if is_method => None,
        Language::CSharp | Language::Rust => Some((Style::Braces, position)),
        _ => Some((Style::Percent, position)),
    }
}

impl<'t> Format<'t> {
    pub fn argument(&self, slot: &Slot) -> Option<Node<'t>> {
        let mut arguments = self.arguments.iter().copied();
        match slot {
            Slot::Position(position) => {
                self.arguments.get(*position).copied().filter(|it| !it.is(Kind::Pair))
            }
            Slot::Name(name) => {
                arguments.find(|it| it.is(Kind::Pair) && it.name() == Some(name))?.value()
            }
        }
    }
}

impl Style {
    /// `next` is the position of the first argument that no earlier part of the template took.
    pub fn holes(self, text: &str, next: &mut usize) -> Vec<Hole> {
        let opener = if self == Self::Percent { '%' } else { '{' };
        let (mut holes, mut at) = (Vec::new(), 0);
        while let Some(start) = text[at..].find(opener).map(|offset| at + offset) {
            at = start + 1;
            if text[at..].starts_with(opener) {
                at += 1;
                continue;
            }
            let read = if self == Self::Percent { percent_hole } else { brace_hole };
            let Some((length, slots, conversion)) = read(&text[at..]) else { continue };
            at += length;
            for slot in slots {
                let slot =
                    slot.unwrap_or_else(|| Slot::Position(std::mem::replace(next, *next + 1)));
                holes.push(Hole { span: start..at, slot, conversion });
            }
        }
        holes
    }
}

/// A placeholder's length after its opener, the arguments that it takes (none stands for the next
/// one), and its conversion.
type Placeholder = (usize, Vec<Option<Slot>>, char);

const LONGEST_PLACEHOLDER: usize = 80;

fn percent_hole(text: &str) -> Option<Placeholder> {
    let closed_by =
        |close| Some(text.bytes().take(LONGEST_PLACEHOLDER).position(|it| it == close)? + 1);
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let position =
        |digits: &str| Some(Slot::Position(digits.parse::<usize>().ok()?.checked_sub(1)?));
    let (start, slot) = match text.as_bytes().first()? {
        b'(' => closed_by(b')').map(|end| (end, Some(Slot::Name(text[1..end - 1].to_owned()))))?,
        b'[' => closed_by(b']').map(|end| (end, position(&text[1..end - 1])))?,
        _ if text[digits..].starts_with('$') => (digits + 1, position(&text[..digits])),
        _ => (0, None),
    };
    let options = text[start..].bytes().take_while(|it| b"-+ #0123456789.*,'".contains(it)).count();
    let rest = &text[start + options..];
    let sizes = rest.bytes().take(2).take_while(|it| b"hlLzj".contains(it)).count();
    let sizes = if rest[sizes..].starts_with(|c| "diouxXfFeEgGcs".contains(c)) { sizes } else { 0 };
    let conversion = rest[sizes..].chars().next().filter(char::is_ascii_alphabetic)?;
    let mut slots = vec![None; text[start..start + options].matches('*').count()];
    // Java's `%n` and glibc's `%m` take nothing.
    if !matches!(conversion, 'n' | 'm') {
        slots.push(slot);
    }
    Some((start + options + sizes + 1, slots, conversion))
}

fn brace_hole(text: &str) -> Option<Placeholder> {
    let mut depth = 1;
    let end = text.bytes().take(LONGEST_PLACEHOLDER).position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    let slot = |field: &str| match field
        .split([':', '!', '.', '[', ',', '}'])
        .next()
        .unwrap_or_default()
    {
        "" => None,
        name => Some(name.parse().map_or_else(|_| Slot::Name(name.to_owned()), Slot::Position)),
    };
    Some((end + 1, text[..end].split('{').map(slot).collect(), 's'))
}
