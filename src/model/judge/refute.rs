//! Claims that code can show to be wrong, or not worth a comment.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::surroundings::scope;
use crate::analysis::Analysis;
use crate::finding::{Finding, Side};
use crate::model::pieces::{Piece, Source, is_comment};
use crate::model::prose::{names, pattern, words};

/// A check's finding this near, on the same topic, is the same finding.
const SAME_PLACE: u32 = 5;

macro_rules! phrases {
    ($name:ident, $pattern:literal) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| pattern(concat!("(?i-u)", $pattern)));
    };
}

phrases!(
    PRAISE,
    r"\b(?:looks? (?:good|fine|correct)|lgtm|well[- ](?:done|written)|no (?:bugs?|issues?|problems?)\b|nothing (?:is |goes )?wrong|not a bug|(?:is|are) (?:correct|fine)$|(?:is|are) (?:correct|fine)(?: and|\.)|good (?:job|practice|change|use|improvement)|(?:great|nice) |^improves|works as (?:expected|intended)|(?:code|change|line|this) (?:improves|correctly|properly))"
);
phrases!(
    STYLE,
    r"\b(?:readab|maintainab|naming|more (?:descriptive|concise|idiomatic|elegant)|convention|docstring|documentation|magic number|best practice|code style|stylistic|formatting|trailing (?:white)?space|line is too long|type (?:hint|annotation)|refactor|(?:be|consider) (?:simplif|renam)|(?:missing|add|adding|no|lacks) (?:a )?(?:unit )?(?:test|comment)s?\b)"
);
phrases!(
    UNDEFINED,
    r"\b(?:undefined|undeclared|(?:not|never|n't) (?:been |being )?(?:defined|declared|imported)|missing import|not in scope|NameError|ReferenceError)"
);
// About a value or a path through the code, which bindings cannot settle.
phrases!(
    UNDEFINED_AT_TIMES,
    r"\b(?:(?:may|might|can|could|will) (?:be|become|return)|returns?|yields?|gives?|null or|possibly) `?undefined|undefined behavio|is undefined (?:when|if|unless|for)\b"
);
phrases!(UNUSED, r"\b(?:unused|(?:not|never|n't) (?:been |being )?(?:used|read|referenced))\b");
// From here on a sentence speaks of what should be, so it may name what is not there.
phrases!(
    REMEDY,
    r"\b(?:should|instead|rather than|use|consider|missing|without|lacks?|needs?|must|never|not|raises?|throws?|causes?)\b"
);
phrases!(OUTCOME, r"(?:error|exception|^null|^nil|^none|^undefined|^nan|^true|^false|^[0-9]+)$");

// A claim and a line may share these by chance.
phrases!(
    KEYWORD,
    r"^(?:and|as|class|else|for|from|function|if|import|in|is|new|not|of|or|return|this|type|when|while|with)$"
);

/// A construct that a claim speaks of, and how it shows in the function.
static CONSTRUCTS: LazyLock<Vec<(Regex, Regex)>> = LazyLock::new(|| {
    let pairs = [
        (r"divi(?:sion|des?|ding) by|zerodivision", r"[\w)\]] ?[/%]+=? ?[\w($]|div|mod|rem"),
        (r"\bloops?\b", r"for|while|loop|until|each|\bdo\b|map|iter|goto|effect"),
        (r"\bsql\b", r"sql|select|insert|update|delete|query|exec|where"),
        (r"\bregex|regular expression", r"reg|\bre\.|pattern|match|replace|test\(|=~|sed|grep"),
        (r"\bdeadlock", r"lock|mutex|sync|wait|chan|<-|acquire|join|\.result"),
        (r"\bdouble free|after free", r"free|delete|drop|release|destroy"),
        (r"\beval\b", r"eval"),
    ];
    let both = |source| pattern(&format!("(?i-u){source}"));
    pairs.into_iter().map(|(claim, sign)| (both(claim), both(sign))).collect()
});

pub fn is_refuted(claim: &str, piece: &Piece<'_>, line: u32) -> bool {
    let source = piece.source;
    is_comment(source.new.line(line))
        || PRAISE.is_match(claim)
        || STYLE.is_match(claim)
        || source.input.known.iter().any(|finding| repeats(claim, line, finding))
        || lacks_construct(claim, piece, line)
        || names_what_is_absent(claim, source)
        || is_wrong_about_a_name(claim, source, line)
}

fn repeats(claim: &str, line: u32, finding: &Finding) -> bool {
    let topic = finding.rule.split('-').next().unwrap_or_default();
    let is_on_topic = words(claim).any(|word| word.eq_ignore_ascii_case(topic));
    finding.side == Side::New
        && finding.line.abs_diff(line) <= if is_on_topic { SAME_PLACE } else { 0 }
}

fn lacks_construct(claim: &str, piece: &Piece<'_>, line: u32) -> bool {
    let shows =
        |sign: &Regex| scope(piece, line).any(|at| sign.is_match(piece.source.new.line(at)));
    CONSTRUCTS.iter().any(|(construct, sign)| construct.is_match(claim) && !shows(sign))
}

fn names_what_is_absent(claim: &str, source: &Source<'_>) -> bool {
    let about_the_code = &claim[..REMEDY.find(claim).map_or(claim.len(), |remedy| remedy.start())];
    let texts = [source.new.as_str(), source.old.as_str(), &source.path];
    names(about_the_code)
        .any(|name| !OUTCOME.is_match(name) && !texts.iter().any(|text| text.contains(name)))
}

/// "Undefined" or "unused", where no name that the claim could mean is so.
fn is_wrong_about_a_name(claim: &str, source: &Source<'_>, line: u32) -> bool {
    // What follows is the effect, such as a value that comes out undefined.
    let claim = claim.split(", so ").next().unwrap_or(claim);
    let says_undefined = UNDEFINED.is_match(claim) && !UNDEFINED_AT_TIMES.is_match(claim);
    if !says_undefined && !UNUSED.is_match(claim) {
        return false;
    }
    let code = source.new.line(line);
    let on_line: HashSet<&str> = words(code).collect();
    let mut meant: Vec<&str> = names(claim).filter(|name| on_line.contains(name)).collect();
    if meant.is_empty() {
        let is_meant = |name: &&str| words(claim).any(|word| word.eq_ignore_ascii_case(name));
        meant = on_line.iter().copied().filter(is_meant).collect();
        meant.retain(|word| !KEYWORD.is_match(word));
    }
    let analysis = source.tree().map(Analysis::new);
    let is_elsewhere = |name| {
        let mut others = (1..=source.new.line_count()).filter(|&other| other != line);
        others.any(|other| words(source.new.line(other)).any(|word| word == name))
    };
    // A member may be declared in any file, which the model has not seen either.
    let is_member = |name| [".", "::", "->"].iter().any(|to| code.contains(&format!("{to}{name}")));
    meant.into_iter().all(|name| match &analysis {
        _ if says_undefined && is_member(name) => true,
        Some(analysis) if says_undefined => analysis.is_bound(name, line),
        Some(analysis) => analysis.is_used(name, line),
        None => is_elsewhere(name),
    })
}
