//! Small edits to a text. Many leave it valid, since a parser soon gives up on the rest.

use fastrand::Rng;
use regex::regex;

const WIDE: &[&str] = &["é", "ß", "İ", "語", "🦀", "\u{301}", "\u{a0}", "\u{2028}", "\u{feff}"];
const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "256",
    "4294967295",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "340282366920938463463374607431768211456",
    "1e999",
    "0x",
];
/// Separated by spaces: what means something to one of the parsers.
const SIGNS: &str = r#"" ' ` \ / . .. , : :: ; = @ # $ % * ? ! - + | < > ( ) [ ] { } {} ${ #{ %( %1$
    {0 {: (? [^ \x \u{ )+ )* {2, -- /* */ // <!-- --> << <<< <<~ noqa: nosec eslint-disable-line NOLINT("#;

/// One to three edits. `other` gives the parts that are spliced in.
pub fn damaged(rng: &mut Rng, text: &str, other: &str) -> String {
    (0..rng.usize(1..=3)).fold(text.to_owned(), |text, _| edited(rng, &text, other))
}

/// One of the samples, damaged.
pub fn any_of(rng: &mut Rng, samples: &[impl AsRef<str>]) -> String {
    let [text, other] = [(); 2].map(|()| rng.choice(samples).unwrap().as_ref());
    damaged(rng, text, other)
}

fn tokens(text: &str) -> Vec<&str> {
    regex!(r"(?s)[A-Za-z0-9_]+|.").find_iter(text).map(|token| token.as_str()).collect()
}

fn edited(rng: &mut Rng, text: &str, other: &str) -> String {
    let by_lines = rng.u8(..5) == 0;
    let [own, other] = [text, other]
        .map(|text| if by_lines { text.split_inclusive('\n').collect() } else { tokens(text) });
    let is_word = |token: &&str| token.starts_with(|c: char| c.is_ascii_alphanumeric());
    let start = rng.usize(..=own.len());
    let next = |wanted: &dyn Fn(&&str) -> bool| {
        own[start..].iter().position(wanted).map_or(start..start, |at| start + at..start + at + 1)
    };
    let run = start..own.len().min(start + rng.usize(1..=6));
    let pick = |rng: &mut Rng, from: Vec<&str>| rng.choice(from).unwrap_or_default().to_owned();
    let (place, new) = match rng.u8(..13) {
        0 => (start..own.len(), String::new()),
        1 => (run, String::new()),
        2 => (run, other.iter().skip(rng.usize(..=other.len())).take(8).copied().collect()),
        3 => {
            let (part, times) = (own[run].concat(), rng.choice([1, 1, 2, 30, 1000]).unwrap());
            (start..start, part.repeat(times.min(1 + 8000 / (1 + part.len()))))
        }
        4 => (start..start, pick(rng, WIDE.to_vec())),
        5 => {
            let word = next(&is_word);
            let mut new = own[word.clone()].concat();
            new.insert_str(
                new.floor_char_boundary(rng.usize(..=new.len())),
                &pick(rng, WIDE.to_vec()),
            );
            (word, new)
        }
        6 => {
            (next(&|it| it.starts_with(|c: char| c.is_ascii_digit())), pick(rng, NUMBERS.to_vec()))
        }
        7 => (next(&is_word), pick(rng, own.iter().copied().filter(is_word).collect())),
        8 => (start..start, pick(rng, SIGNS.split_whitespace().collect())),
        // Into a string or a comment, where the grammar takes anything.
        9 => {
            let inside = next(&|it| ["\"", "'", "#", "/"].contains(it)).end;
            let all = || SIGNS.split_whitespace().chain([WIDE, NUMBERS].concat()).collect();
            (inside..inside, pick(rng, all()) + &pick(rng, all()))
        }
        // Empties a pair of brackets or quotes.
        10 => {
            let inside = next(&|it| ["(", "[", "{", "\""].contains(it)).end;
            let length = own[inside..].iter().position(|it| [")", "]", "}", "\""].contains(it));
            (inside..inside + length.unwrap_or(0), String::new())
        }
        // Ends the text just after something has begun.
        11 => {
            let [gap, word] = [vec!["", " ", "\n"], vec!["", "a", "a("]].map(|it| pick(rng, it));
            (start..own.len(), gap + &pick(rng, SIGNS.split_whitespace().collect()) + &word)
        }
        _ => (next(&is_word), pick(rng, [WIDE, NUMBERS, &["\"\"", "\n", "\r"]].concat())),
    };
    [own[..place.start].concat(), new, own[place.end..].concat()].concat()
}
