//! Whether a sentence about a change is borne out by it, as far as words can tell.

use super::prose;

/// They fit any change, so they speak neither for a sentence nor against it.
const GENERAL: &str = "\
    about across adds adding after again against allow also another argument around avoid based \
    because before behavior behaviour being better between both call case change check class \
    clean code condition correct could create current default define delete does during each \
    empty enable ensure error example existing feature field file first fixes fixing from \
    function handle have implement improve include initial instead into introduce issue just \
    line list logic longer make method missing module more move name need number object only \
    option other over parameter pass prevent properly provide refactor remove rename replace \
    result return rework same should simplify some specific statement string support take test \
    than that their them then there these they this through throughout type under unused update \
    used uses using value variable version when where whether which while will with within \
    without work";
/// Words are compared by their starts, so that endings do not matter. Shorter ones say too little.
const STEM: usize = 4;
/// A description starts with a verb, and so with none of these.
const SUBJECTS: &[&str] = &["A", "An", "In", "It", "The", "There", "These", "This"];

#[derive(Clone, Copy)]
pub struct Writer {
    /// The words of another language are not those of the code.
    pub writes_english: bool,
    pub failed_calibration: bool,
}

impl Writer {
    /// The answer's first sentence, if it may be shown as describing `evidence`.
    pub fn description(self, answer: &str, evidence: &str) -> Option<String> {
        prose::statement(answer, 1).filter(|sentence| {
            prose::is_grounded(sentence, evidence)
                && (!self.writes_english
                    || !self.failed_calibration
                    || is_borne_out(sentence, evidence))
        })
    }
}

/// It also turns down many true sentences, which is too dear for a model that has earned trust.
fn is_borne_out(sentence: &str, evidence: &str) -> bool {
    let (lower, evidence) = (sentence.to_ascii_lowercase(), evidence.to_ascii_lowercase());
    let words = lower.split(|c: char| !c.is_ascii_alphabetic());
    let telling: Vec<_> = words.filter(|word| word.len() >= STEM && !is_general(word)).collect();
    let shared = telling.iter().filter(|word| evidence.contains(&word[..STEM])).count();
    let starts_with_verb = sentence.split(' ').next().is_some_and(|it| !SUBJECTS.contains(&it));
    starts_with_verb && 2 * shared >= telling.len()
}

fn is_general(word: &str) -> bool {
    GENERAL.split(' ').any(|general| word.starts_with(general.get(..=STEM).unwrap_or(general)))
}
