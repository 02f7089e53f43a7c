//! Reads what a comment asks of the bot.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const VERBS: [&str; 7] = ["review", "pause", "resume", "ignore", "apply", "fix", "help"];
/// They may stand between the start of a sentence and a command.
const OPENERS: &[&str] = &[
    "hey", "hi", "hello", "ok", "okay", "so", "and", "thank", "thanks", "please", "pls", "can",
    "could", "would", "you", "now", "hallo", "danke", "bitte",
];
/// They add nothing to a command.
const FILLERS: &[&str] = &[
    "please",
    "pls",
    "bitte",
    "thanks",
    "this",
    "that",
    "it",
    "these",
    "them",
    "all",
    "the",
    "your",
    "me",
    "now",
    "again",
    "fix",
    "fixes",
    "suggestion",
    "suggestions",
];
const THANKS: [&str; 5] = ["thank", "thanks", "danke", "ok", "okay"];
const QUOTING_TAGS: [&str; 6] = ["code", "pre", "blockquote", "q", "del", "s"];
/// Stands for the `@` in code, where it calls nobody.
const INERT_AT: char = '\u{E000}';

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Order {
    Review,
    Pause,
    Resume,
    Ignore {
        reason: String,
    },
    Apply,
    Fix {
        package: String,
    },
    Help,
    /// It comes close to this command.
    Unclear(&'static str),
    Question,
}

impl Order {
    /// The first thing that the comment asks. Talk about the bot asks nothing.
    pub fn read(markdown: &str, bot: &str) -> Option<Self> {
        let (text, mention) = (own_words(markdown), format!("@{}", bot.to_ascii_lowercase()));
        let mut start = 0;
        text.split_inclusive('\n').find_map(|line| {
            start += line.len();
            let (before, after) = around(line, &mention)?;
            let sentence = before.rsplit(['.', '!', '?', ':', ';']).next().unwrap_or_default();
            if words(sentence).all(|word| OPENERS.contains(&word.as_str())) {
                let is_thanks = words(&format!("{sentence} {after}"))
                    .all(|word| OPENERS.contains(&word.as_str()))
                    && words(line).any(|word| THANKS.contains(&word.as_str()));
                (!is_thanks).then(|| Self::from_words(before, after, &text[start..]))
            } else {
                after.contains('?').then_some(Self::Question)
            }
        })
    }

    pub fn verb(&self) -> &'static str {
        match self {
            Self::Review => "review",
            Self::Pause => "pause",
            Self::Resume => "resume",
            Self::Ignore { .. } => "ignore",
            Self::Apply => "apply",
            Self::Fix { .. } => "fix",
            Self::Help | Self::Unclear(_) => "help",
            Self::Question => "question",
        }
    }

    /// `before` and `line` stand around the mention, and `below` follows that line.
    fn from_words(before: &str, line: &str, below: &str) -> Self {
        let (line, below) = match line.trim_matches(is_filling) {
            "" if before.contains('?') => return Self::Question,
            "" => below.trim_start().split_once('\n').unwrap_or((below, "")),
            _ => (line, below),
        };
        let (mut verb, mut rest) = first_word(line);
        while OPENERS.contains(&verb.as_str()) {
            (verb, rest) = first_word(rest);
        }
        let says_more = words(rest).any(|word| !FILLERS.contains(&word.as_str()));
        match verb.as_str() {
            _ if says_more && rest.trim_end().ends_with('?') => Self::Question,
            "review" | "re-review" | "rereview" => Self::Review,
            "pause" => Self::Pause,
            "resume" | "unpause" => Self::Resume,
            "ignore" => {
                let reason = format!("{}\n{below}", if says_more { rest } else { "" });
                let reason = reason.trim_start_matches(is_filling).split_whitespace();
                Self::Ignore { reason: reason.collect::<Vec<_>>().join(" ").replace(INERT_AT, "@") }
            }
            "apply" | "fix" if !says_more => Self::Apply,
            "apply" => Self::Unclear("apply"),
            "fix" => package(rest).map_or(Self::Unclear("fix"), |package| Self::Fix { package }),
            _ if says_more => Self::Question,
            "" if line.contains('?') && words(line).next().is_some() => Self::Question,
            "help" | "" => Self::Help,
            _ => {
                match VERBS.into_iter().find(|known| strsim::damerau_levenshtein(known, &verb) == 1)
                {
                    Some(meant) => Self::Unclear(meant),
                    None => Self::Question,
                }
            }
        }
    }
}

/// The comment as a model should read it.
pub fn question(markdown: &str, bot: &str) -> String {
    match around(markdown, &format!("@{}", bot.to_ascii_lowercase())) {
        Some((before, after)) => format!("{before}{}", after.trim_start_matches(is_filling)),
        None => markdown.to_owned(),
    }
}

/// The text without what it only quotes or shows, a line for each of its own.
fn own_words(markdown: &str) -> String {
    let (mut text, mut depth, mut html_depth) = (String::new(), 0_usize, 0_usize);
    for event in Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES) {
        match event {
            Event::Start(
                Tag::BlockQuote(_)
                | Tag::CodeBlock(_)
                | Tag::Strikethrough
                | Tag::Image { .. }
                | Tag::Table(_),
            ) => depth += 1,
            Event::End(
                TagEnd::BlockQuote(_)
                | TagEnd::CodeBlock
                | TagEnd::Strikethrough
                | TagEnd::Image
                | TagEnd::Table,
            ) => depth -= 1,
            Event::Html(html) | Event::InlineHtml(html) => {
                for tag in html.to_ascii_lowercase().split('<').skip(1) {
                    let name = tag.trim_start_matches('/').split(['>', ' ', '\n']).next();
                    if name.is_some_and(|name| QUOTING_TAGS.contains(&name)) {
                        html_depth = html_depth.saturating_add_signed(if tag.starts_with('/') {
                            -1
                        } else {
                            1
                        });
                    }
                }
            }
            _ if depth + html_depth > 0 => {}
            Event::Text(words) => text += &words,
            Event::Code(code) => text += &format!("`{}`", code.replace('@', &INERT_AT.to_string())),
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::Item)
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => text.push('\n'),
            _ => {}
        }
    }
    text
}

/// What stands before and after the first mention that is not part of a longer name or an address.
fn around<'a>(text: &'a str, mention: &str) -> Option<(&'a str, &'a str)> {
    let continues = |after: &str| {
        let next = after.trim_start_matches('.').chars().next();
        next.is_some_and(|c| c.is_alphanumeric() || "_-/".contains(c))
    };
    let lower = text.to_ascii_lowercase();
    let mut places =
        lower.match_indices(mention).map(|(at, _)| (&text[..at], &text[at + mention.len()..]));
    places.find(|(before, after)| {
        !before.ends_with(|c: char| c.is_alphanumeric() || c == '/') && !continues(after)
    })
}

fn is_filling(c: char) -> bool {
    c.is_whitespace() || ",:;.!?-–—/".contains(c)
}

/// In lower case and without its punctuation, and what follows it.
fn first_word(text: &str) -> (String, &str) {
    let text = text.trim_start_matches(is_filling);
    let end = text.find(|c: char| c.is_whitespace() || ",:;".contains(c)).unwrap_or(text.len());
    (text[..end].trim_matches(|c| is_filling(c) || c == '`').to_lowercase(), &text[end..])
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase)
}

fn package(text: &str) -> Option<String> {
    let text = text.replace(INERT_AT, "@");
    let bare = text.split_whitespace().map(|word| word.trim_matches(['`', ',', '.', '!', ':']));
    let mut names =
        bare.filter(|word| !word.is_empty() && !FILLERS.contains(&word.to_lowercase().as_str()));
    let is_name = |name: &&str| {
        name.len() <= 214
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "@/._:+-".contains(c))
    };
    names.next().filter(is_name).filter(|_| names.next().is_none()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[track_caller]
    fn assert_read(expected: Option<Order>, comments: &[&str]) {
        for comment in comments {
            assert_eq!(Order::read(comment, "Proof_mark"), expected, "{comment:?}");
        }
    }

    #[test]
    fn commands_are_read_as_people_type_them() {
        assert_read(
            Some(Order::Review),
            &[
                "@proof_mark review",
                "  @PROOF_MARK    Review!  ",
                "@proof_mark, please review this again.",
                "Fixed the loop. @proof_mark: can you review?",
                "Hey @proof_mark /review",
                "> an earlier remark\n\nDone.\r\n@proof_mark\r\nreview",
                "**@proof_mark** `review`",
                "@proof_mark\u{a0}review the last push",
            ],
        );
        assert_read(
            Some(Order::Pause),
            &["@proof_mark pause until Monday", "- @proof_mark pause\n- @proof_mark resume"],
        );
        assert_read(
            Some(Order::Apply),
            &["@proof_mark apply the suggestions", "@proof_mark fix this"],
        );
        assert_read(Some(Order::Help), &["@proof_mark", "@proof_mark help me", "@proof_mark ?"]);
        assert_read(
            Some(Order::Fix { package: "@scope/Left-pad".into() }),
            &["@proof_mark fix `@scope/Left-pad`, please"],
        );
        let reason = "`seen` is a cache, on purpose.".to_owned();
        assert_read(
            Some(Order::Ignore { reason }),
            &[
                "@proof_mark ignore: `seen` is a cache, on purpose.",
                "@proof_mark IGNORE this\n`seen` is a cache,\non purpose.",
            ],
        );
        assert_read(
            Some(Order::Ignore { reason: String::new() }),
            &["@proof_mark ignore this please"],
        );
    }

    #[test]
    fn what_is_not_sure_changes_nothing() {
        assert_read(Some(Order::Unclear("review")), &["@proof_mark reveiw"]);
        assert_read(Some(Order::Unclear("apply")), &["@proof_mark apply only the first"]);
        assert_read(Some(Order::Unclear("fix")), &["@proof_mark fix the failing test"]);
        assert_read(
            Some(Order::Question),
            &[
                "@proof_mark why?",
                "@proof_mark and now?",
                "@proof_mark can you ignore errors here?",
                "@proof_mark help me understand the loop",
                "Should we let @proof_mark apply these?",
                "Why is this slow, @proof_mark?",
                "Why is this slow? @proof_mark",
            ],
        );
    }

    #[test]
    fn quotes_code_and_talk_about_the_bot_ask_nothing() {
        assert_read(
            None,
            &[
                "> @proof_mark review",
                "> quoted\n@proof_mark review",
                "```\n@proof_mark review\n```",
                "    @proof_mark review",
                "`@proof_mark review`",
                "<code>@proof_mark review</code>",
                "<blockquote>\n\n@proof_mark review\n\n</blockquote>",
                "<!-- @proof_mark review -->",
                "~~@proof_mark pause~~",
                "| a |\n|---|\n| @proof_mark apply |",
                "Next time write @proof_mark review instead.",
                "Thanks, @proof_mark!",
                "@proof_mark thank you",
                "@proof_marker review",
                "@proof_mark.two review",
                "@proof_mark/team review",
                "mail@proof_mark review",
            ],
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn nothing_in_a_quote_is_read(text in "(@bot|@BOT|review|ignore|fix|İ|ß|[ \n`*~<>?.:|-]|<code>|\\PC){0,20}") {
            let _ = (Order::read(&text, "bot"), question(&text, "bot"));
            prop_assert_eq!(Order::read(&format!("> {}", text.replace('\n', "\n> ")), "bot"), None);
        }
    }
}
