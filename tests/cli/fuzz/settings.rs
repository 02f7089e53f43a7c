//! The operator's settings, and a policy with the team's own rules.

use proofmark::change::{FileChange, Text};
use proofmark::config::policy::{self, Policy};
use proofmark::config::{Config, toml_file};
use proofmark::syntax::Parsed;
use proofmark::team;

use super::damage::{any_of, damaged};
use super::{Input, rounds};

const CODE: &str = "def greet(name):\n    print(name)\n    print(\"é\", [name])\n";

#[test]
fn damaged_settings_are_read_or_the_line_is_named() {
    let example = include_str!("../../../config.example.toml");
    let example = regex::regex!(r"(?m)^# ?([a-z_]+ = )").replace_all(example, "$1");
    let example = regex::regex!(r"(?m)^#.*\n").replace_all(&example, "");
    for mut rng in rounds() {
        for _ in 0..100 {
            let text = Text::new(&any_of(&mut rng, &[&example]));
            let _input = Input(text.as_str());
            if let Err(fault) = toml_file::parse::<Config>(&text) {
                assert!((1..=text.line_count()).contains(&fault.line), "{fault:?}");
            }
        }
    }
}

#[test]
fn a_damaged_policy_is_followed_or_gets_a_comment() {
    let manual = include_str!("../../../docs/policy.md");
    let example = manual.split("```").nth(1).unwrap().trim_start_matches("toml\n");
    for mut rng in rounds() {
        for _ in 0..60 {
            let text = Text::new(&damaged(&mut rng, example, "\"$$$ $_ $A($$$B)\" **/{a,[b]}"));
            let _input = Input(text.as_str());
            let added = FileChange::new(policy::PATH, None, Some(text.clone()));
            let comments = team::policy_findings(&added, &Config::default());
            let Ok(written) = toml_file::parse(&text) else {
                assert_eq!(comments.len(), 1);
                continue;
            };
            let policy = Policy::of_operator(&written);
            let file = FileChange::new("api/a.py", None, Some(Text::new(CODE)));
            policy.instructions_for(&file.path);
            for finding in team::Rules::new(&policy.rules).run(&file, &Parsed::new(&file).unwrap())
            {
                assert_eq!(finding.quote, file.new.line(finding.line));
            }
        }
    }
}
