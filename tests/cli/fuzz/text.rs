//! Masking and escaping, which any text goes through.

use proofmark::report::{markdown_code, markdown_prose};
use proofmark::secrets::{self, Known};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::damage::{any_of, damaged};
use super::{Input, rounds};

#[test]
fn masking_keeps_the_lines() {
    for mut rng in rounds() {
        let mut random = |length| (0..length).map(|_| rng.alphanumeric()).collect::<String>();
        let key = |edge| format!("-----{edge} RSA PRIVATE KEY-----");
        let samples = [
            format!("token = \"ghp_{}\"\nkey: glpat-{}\n", random(36), random(20)),
            format!("url = 'postgres://shop:{}@db.internal:5432/shop'\n", random(14)),
            [key("BEGIN"), random(64), random(64), random(20), key("END")].join("\n"),
            [key("BEGIN"), random(64), random(64), key("END")].join("\\n"),
        ];
        for _ in 0..200 {
            let text = any_of(&mut rng, &samples);
            let excerpt = damaged(&mut rng, &text, &text);
            let _input = Input(&[&*text, &excerpt].join("\n---\n"));
            let breaks = |text: &str| text.matches('\n').count();
            assert_eq!(breaks(&secrets::mask(&text)), breaks(&text));
            assert_eq!(breaks(&Known::in_texts([&*text]).mask(&excerpt)), breaks(&excerpt));
        }
    }
}

#[test]
fn escaped_text_is_words_and_code() {
    let samples = [
        "Ask @admin (see #12) about `a + b`'s sum, e.g. in [this](http://h.test/x).",
        "1. **Bold** <img src=x> | ~~gone~~ $x$ ``a`b`` &#64; \"call(\"x\")\"!",
    ];
    for mut rng in rounds() {
        for _ in 0..200 {
            let text = any_of(&mut rng, &samples);
            let _input = Input(&text);
            let markdown = format!("{} and {}.", markdown_prose(&text), markdown_code(&text));
            for event in
                Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION)
            {
                match event {
                    Event::Text(words) => assert!(!words.contains(['@', '#', '`']), "{markdown}"),
                    Event::Code(_)
                    | Event::Start(Tag::Paragraph)
                    | Event::End(TagEnd::Paragraph) => {}
                    other => panic!("{other:?} in {markdown}"),
                }
            }
        }
    }
}
