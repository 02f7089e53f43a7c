use super::Turn;
use crate::finding::Message;
use crate::service::Failure;
use crate::service::job::errand::Standing;

impl Turn<'_> {
    /// The command with a word in the place of what follows it.
    pub(super) fn usage(&self, verb: &str) -> Result<String, Failure> {
        let word = |name| {
            Ok::<_, Failure>(self.wording()?.plain(&Message::new(format!("chat.help.{name}-word"))))
        };
        Ok(self.command(&match verb {
            "ignore" => format!("ignore {}", word("reason")?),
            "fix" => format!("fix {}", word("package")?),
            "question" => word("question")?,
            _ => verb.to_owned(),
        }))
    }

    pub(super) fn help(&self, standing: &Standing) -> Result<String, Failure> {
        let (wording, config) = (self.wording()?, &self.look.service.config);
        let say = |key: &str| wording.markdown(&Message::new(format!("chat.help.{key}")));
        let if_on = |is_on, who| if is_on { who } else { "switched-off" };
        let may_branch = if_on(config.server.bot_branches && standing.bot_branches, "maintainers");
        let mut table =
            format!("| {} |\n|---|---|---|\n", ["command", "effect", "who"].map(say).join(" | "));
        for (verb, who) in [
            ("question", if_on(config.model.enabled, "anyone")),
            ("review", "author"),
            ("pause", "author"),
            ("resume", "author"),
            ("ignore", "maintainers"),
            ("apply", may_branch),
            ("fix", may_branch),
        ] {
            table += &format!("| `{}` | {} | {} |\n", self.usage(verb)?, say(verb), say(who));
        }
        Ok(format!("{table}\n{}", say("maintainers-are")))
    }
}
