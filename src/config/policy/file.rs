//! The policy as it is written. The comments on its fields are the text of the JSON schema.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::Globs;
use crate::finding::Severity;

/// How Proofmark reviews a repository. Every key is optional.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = ".proofmark.toml")]
pub struct PolicyFile {
    /// The language that the bot writes in, such as "en" (the default) or "de".
    #[schemars(with = "Option<String>")]
    pub language: Option<Spanned<String>>,
    /// Files that are not reviewed at all.
    pub ignore: Option<Globs>,
    /// Rules that stay silent; "model" stands for the model's comments.
    #[schemars(with = "Option<Vec<String>>")]
    pub disable: Option<Vec<Spanned<String>>>,
    /// Less severe findings are dropped. Default: "note".
    pub min_severity: Option<Severity>,
    /// Inline comments in one review; the rest are listed in its summary. Default: 20.
    pub max_comments: Option<usize>,
    /// The commit status fails while a comment of at least this severity is open. Default: it never fails.
    pub fail_on: Option<Severity>,
    /// Review only when the bot is requested or asked. Default: false.
    pub on_request_only: Option<bool>,
    /// A push without a new finding only updates the summary and the status. Default: false.
    pub quiet_pushes: Option<bool>,
    /// Accounts whose pull requests get the checks and no model.
    pub checks_only_authors: Option<Vec<String>>,
    /// Pull requests from or into these branches are reviewed only on request.
    pub skip_branches: Option<Globs>,
    /// Files that are never shown to a model or to someone who asks a question.
    pub deny: Option<Globs>,
    /// Repositories of the same owner whose reviews may point into this one.
    pub share_with: Option<Vec<String>>,
    /// Accounts that may give the bot commands that change something.
    pub maintainers: Option<Vec<String>>,
    /// The bot may put fixes on a branch of its own, if the operator allows that too. Default: false.
    pub bot_branches: Option<bool>,
    /// In a private repository, answer questions from all files and not only from the change. Default: false.
    pub answer_from_all_files: Option<bool>,
    /// Short guidance for the model.
    pub instructions: Vec<Instructions>,
    /// The team's own structural rules.
    pub rules: Vec<TeamRule>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Instructions {
    /// The files that this is about. Default: all.
    pub paths: Option<Globs>,
    /// A sentence or two.
    pub text: String,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TeamRule {
    /// The name under which its comments appear.
    #[schemars(with = "String")]
    pub id: Spanned<String>,
    /// The programming language of the pattern, such as "python".
    #[schemars(with = "String")]
    pub language: Spanned<String>,
    /// An ast-grep pattern: code in which $NAME matches one node and $$$NAMES matches many.
    #[schemars(with = "String")]
    pub pattern: Spanned<String>,
    /// What the comment says. It may use the pattern's variables.
    pub message: String,
    /// The code to suggest in place of the match. It may use the pattern's variables.
    #[schemars(with = "Option<String>")]
    pub fix: Option<Spanned<String>>,
    /// Default: "warning".
    pub severity: Option<Severity>,
    /// The files that the rule is for. Default: all in its language.
    pub paths: Option<Globs>,
}
