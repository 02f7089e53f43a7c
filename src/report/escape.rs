//! Keeps text from models and repositories from taking effect.
//!
//! The forge links addresses, `@names` and `#numbers` even when their punctuation is escaped. Only
//! code spans and fences are inert, so whatever is not a plain word goes into one.

const OPENERS: &[char] = &['(', '"', '\''];
const CLOSERS: &[char] = &[')', '"', '\'', '.', ',', ';', ':', '!', '?'];

/// One line that cannot steer a terminal or reorder what stands around it.
pub fn plain(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' => c,
        '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(shown).collect()
}

pub fn clipped(text: &str, characters: usize) -> String {
    text.char_indices()
        .nth(characters)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn code(text: &str) -> String {
    let text = plain(text);
    let text = if text.trim().is_empty() { " " } else { text.trim() };
    let ticks = "`".repeat(longest_run_of_backticks(text) + 1);
    let pad = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A sentence, with its own `code` kept and all that is not a plain word turned into code.
pub fn prose(text: &str) -> String {
    let text = plain(text);
    let words: Vec<String> =
        words(&text).enumerate().map(|(index, word)| inert(word, index == 0)).collect();
    words.join(" ")
}

/// Markdown that is already inert, for a table.
pub fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

/// A block of removed and added lines.
pub fn diff(old: &str, new: &str) -> String {
    let lines = format!("-{}\n+{}", plain(old), plain(new));
    let fence = "`".repeat(longest_run_of_backticks(&lines).max(2) + 1);
    format!("{fence}diff\n{lines}\n{fence}")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Splits at white space, but not between a pair of backticks.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let (mut ticks_left, mut in_code) = (text.matches('`').count(), false);
    let is_break = move |c: char| {
        if c == '`' {
            ticks_left -= 1;
            in_code = !in_code && ticks_left > 0;
        }
        c.is_whitespace() && !in_code
    };
    text.split(is_break).filter(|word| !word.is_empty())
}

fn inert(word: &str, starts_line: bool) -> String {
    let (before, core, after) = without_punctuation(word);
    let could_start_list = starts_line
        && !core.starts_with(char::is_alphabetic)
        && (core == "-" || after.starts_with(['.', ')']));
    if is_plain_word(core) && !could_start_list {
        return word.to_owned();
    }
    let (core, possessive) = core.strip_suffix("`'s").map_or((core, ""), |name| (name, "'s"));
    format!("{before}{}{possessive}{after}", code(&core.replace('`', "")))
}

/// Takes off the sentence's punctuation, and leaves the brackets and quotes of `call("x")` on.
fn without_punctuation(word: &str) -> (&str, &str, &str) {
    let rest = word.trim_start_matches(OPENERS);
    let mut end = rest.trim_end_matches(CLOSERS).len();
    let unclosed =
        rest[..end].matches('(').count().saturating_sub(rest[..end].matches(')').count());
    if let Some((at, _)) = rest[end..].match_indices(')').take(unclosed).last() {
        end += at + 1;
    }
    if end == 0 {
        ("", word, "")
    } else {
        (&word[..word.len() - rest.len()], &rest[..end], &rest[end..])
    }
}

fn is_plain_word(word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || !c.is_ascii();
    let parts = || word.split(['-', '\'', '/']);
    let is_number = word.split(['.', ',']).all(|part| {
        !part.is_empty() && part.trim_end_matches('%').bytes().all(|byte| byte.is_ascii_digit())
    });
    let is_words = parts().all(|part| !part.is_empty() && part.chars().all(is_letter));
    let could_be_commit = word
        .split(|c: char| !c.is_ascii_hexdigit())
        .any(|run| run.len() >= 7 && run.contains(|c: char| c.is_ascii_digit()));
    let could_be_ticket = word.as_bytes().windows(3).any(|three| {
        three[0].is_ascii_uppercase() && three[1] == b'-' && three[2].is_ascii_digit()
    });
    (is_words || is_number || ["e.g", "i.e", "-"].contains(&word))
        && !could_be_commit
        && !could_be_ticket
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    fn tricky_text() -> impl Strategy<Value = String> {
        let fragments = [
            "@admin",
            "#1",
            "!2",
            "closes ",
            "a/b#3",
            "http://h.test/x",
            "www.h.test",
            "![a](b)",
            "[a]: b",
            "<img src=x>",
            "<!--",
            "-->",
            "</sub>",
            "&#64;",
            "`",
            "``",
            "```",
            "\\",
            "|",
            "*",
            "_",
            "~~",
            "$",
            ":+1:",
            " ",
            " ",
            "\n",
            "\n\n",
            "\r",
            "\t",
            "    ",
            "1.",
            "2)",
            "-",
            "---",
            "=",
            "> ",
            "(",
            ")",
            "'s",
            "\"",
            ".",
            "word",
            "é",
            "ABC-12",
            "0123abc",
        ];
        let fragment = prop_oneof![9 => prop::sample::select(fragments.to_vec()).prop_map(str::to_owned), 1 => ".{0,3}"];
        prop::collection::vec(fragment, 0..12).prop_map(|fragments| fragments.concat())
    }

    /// The elements of a document, and its text outside code.
    fn rendered(markdown: &str) -> (Vec<String>, String) {
        let (mut elements, mut text, mut in_block) = (Vec::new(), String::new(), false);
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
        for event in Parser::new_ext(markdown, options) {
            match event {
                Event::Text(_) if in_block => {}
                Event::Text(part) => text += &part,
                Event::Code(_) => text += " ",
                Event::End(_) => in_block = false,
                Event::Start(tag) => {
                    in_block = matches!(tag, Tag::CodeBlock(_));
                    elements.push(
                        format!("{tag:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
                    );
                }
                other => elements.push(format!("{other:?}")),
            }
        }
        (elements, text)
    }

    fn assert_inert(markdown: &str, expected: &[&str]) {
        let (elements, text) = rendered(markdown);
        assert_eq!(elements, expected, "{markdown}");
        let forge_links =
            regex::Regex::new(r"[@#<>`\[$]|![0-9]|://|www\.\S|:[^\s:]+:[^:]|[A-Z]-[0-9]|0123abc")
                .unwrap();
        let words = text.split_whitespace().map(|word| word.trim_end_matches(CLOSERS));
        assert!(!words.into_iter().any(|word| forge_links.is_match(word)), "{markdown}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn nothing_takes_effect_in_a_paragraph(a in tricky_text(), b in tricky_text()) {
            assert_inert(&format!("{} and {} end", prose(&a), code(&b)), &["Paragraph"]);
            assert_inert(&format!("{} and {} end", code(&a), prose(&b)), &["Paragraph"]);
        }

        #[test]
        fn nothing_leaves_its_cell(a in tricky_text(), b in tricky_text()) {
            let table = format!("| a | b | c |\n|---|---|---|\n| {} | {} | end |", cell(&prose(&a)), cell(&code(&b)));
            let cells = ["TableCell"; 3];
            assert_inert(&table, &[&["Table", "TableHead"][..], &cells, &["TableRow"], &cells].concat());
            assert!(rendered(&table).1.ends_with("end"), "{table}");
        }

        #[test]
        fn nothing_leaves_a_diff(a in tricky_text(), b in tricky_text()) {
            assert_inert(&format!("{}\nend", diff(&a, &b)), &["CodeBlock", "Paragraph"]);
        }
    }

    #[test]
    fn sentences_stay_readable() {
        for (text, expected) in [
            (
                "Adds a read-only view (e.g. for guests), in 1.5 s.",
                "Adds a read-only view (e.g. for guests), in 1.5 s.",
            ),
            (
                "Calls load_all(\"x\"), then `a + b`'s sum.",
                "Calls `load_all(\"x\")`, then `a + b`'s sum.",
            ),
            ("Ask @admin; closes #1.", "Ask `@admin`; closes `#1`."),
            ("Returns Vec<String> für größere Werte!", "Returns `Vec<String>` für größere Werte!"),
        ] {
            assert_eq!(prose(text), expected);
        }
    }
}
