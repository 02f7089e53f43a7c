//! `proofmark status`

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::Duration;

use annotate_snippets::renderer::Style;
use anyhow::{Context, Result};

use crate::config::Config;
use crate::config::policy::Policy;
use crate::finding::Message;
use crate::report::{Wording, aligned};
use crate::store::{self, Reception, Store, StoredRemark};

/// Fewer say little about a rule.
const DECLINED_BEFORE_ADVICE: u32 = 3;
const BOLD: Style = Style::new().bold();

#[derive(clap::Args)]
pub struct Args {
    /// Only this repository
    #[arg(value_name = "OWNER/REPO")]
    repository: Option<String>,
    /// Rows in each list
    #[arg(long, value_name = "ROWS", default_value_t = 10)]
    limit: usize,
    /// Forget the decision with this ID, so that its finding can be raised again
    #[arg(long, value_name = "ID", conflicts_with_all = ["repository", "limit"])]
    forget: Option<i64>,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    let data_dir = &config.server.data_dir;
    let wording =
        Wording::new(&Policy::of_operator(&config.policy).language, config.wording.dir.as_deref())?;
    let page = Page { store: Store::open_read_only(data_dir)?, wording, args };
    let unreadable = || {
        format!(
            "cannot read the database in {}; start this version's `proofmark serve` first",
            data_dir.display()
        )
    };
    let text = match page.args.forget {
        None => page.all().with_context(unreadable)?,
        Some(id) => {
            let decisions = page.store.decisions().with_context(unreadable)?;
            let decision =
                decisions.iter().find(|decision| decision.id == id).with_context(|| {
                    format!("no declined finding has the ID {id}; `proofmark status` lists them")
                })?;
            Store::open(data_dir)?
                .forget_decision(id)
                .context("cannot write to the database; run this as the service's user")?;
            let forgotten = Message::new("standing.forgotten")
                .code("rule", &decision.rule)
                .code("place", place(decision));
            page.wording.plain(&forgotten.text("repository", &decision.repository_name)) + "\n"
        }
    };
    super::print(&text).map(|()| ExitCode::SUCCESS)
}

struct Page {
    store: Store,
    wording: Wording,
    args: Args,
}

impl Page {
    fn all(&self) -> store::Result<String> {
        let sections =
            [self.queue()?, self.recent()?, self.failures()?, self.comments()?, self.decisions()?];
        Ok(sections.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }

    fn queue(&self) -> store::Result<Option<String>> {
        let jobs = self.store.waiting_jobs()?.into_iter().filter(|job| self.is_wanted(&job.name));
        let rows = jobs.map(|job| {
            let state = job.status.map(|status| self.wording.plain(&status.text));
            [job.name, format!("{:.10}", job.head), state.unwrap_or_default()]
        });
        let questions = self.store.waiting_questions()?;
        let notes =
            (questions > 0).then(|| Message::new("standing.questions").number("count", questions));
        Ok(self.section(
            "queue",
            ["pull", "commit", "state"],
            rows.collect(),
            notes.into_iter().collect(),
            true,
        ))
    }

    fn recent(&self) -> store::Result<Option<String>> {
        let jobs = self.store.ended_jobs()?.into_iter().filter(|job| self.is_wanted(&job.name));
        let rows = jobs.map(|job| {
            [
                job.ended.strftime("%F %R").to_string(),
                job.name,
                format!("{:.10}", job.head),
                self.duration(job.took),
                self.duration(job.model_time),
                job.tokens_in.to_string(),
                job.tokens_out.to_string(),
                job.outcome.map(|outcome| self.wording.plain(&outcome)).unwrap_or_default(),
            ]
        });
        let columns =
            ["ended", "pull", "commit", "took", "model-time", "tokens-in", "tokens-out", "result"];
        Ok(self.section("recent", columns, rows.take(self.args.limit).collect(), Vec::new(), true))
    }

    fn failures(&self) -> store::Result<Option<String>> {
        let looks =
            self.store.failed_looks()?.into_iter().filter(|look| self.is_wanted(&look.name));
        let rows = looks.map(|look| {
            [look.name, self.say(if look.is_retried { "retrying" } else { "given-up" }), look.cause]
        });
        Ok(self.section("failures", ["pull", "state", "cause"], rows.collect(), Vec::new(), false))
    }

    fn comments(&self) -> store::Result<Option<String>> {
        let mut receptions = self.store.receptions()?;
        receptions.retain(|reception| self.is_wanted(&reception.repository_name));
        let mut by_rule: BTreeMap<&str, [u32; 3]> = BTreeMap::new();
        for Reception { rule, all, fixed, declined, .. } in &receptions {
            let sums = by_rule.entry(rule).or_default();
            *sums = [sums[0] + all, sums[1] + fixed, sums[2] + declined];
        }
        let rows = by_rule.into_iter().map(|(rule, [all, fixed, declined])| {
            let [all, fixed, declined, left] =
                [all, fixed, declined, all - fixed - declined].map(|it| it.to_string());
            [rule.to_owned(), all, fixed, declined, left]
        });
        let unwanted = receptions
            .iter()
            .filter(|it| it.declined >= DECLINED_BEFORE_ADVICE && 2 * it.declined >= it.all);
        let advice = unwanted.map(|it| {
            Message::new("standing.worth-disabling")
                .text("repository", &it.repository_name)
                .number("declined", it.declined as usize)
                .number("all", it.all as usize)
                .code("rule", &it.rule)
                .code("setting", format!("disable = [{:?}]", it.rule))
        });
        Ok(self.section(
            "comments",
            ["rule", "all", "fixed", "declined", "left"],
            rows.collect(),
            advice.collect(),
            true,
        ))
    }

    fn decisions(&self) -> store::Result<Option<String>> {
        let decisions =
            self.store.decisions()?.into_iter().filter(|it| self.is_wanted(&it.repository_name));
        let rows = decisions.map(|it| {
            let (pull, place) = (format!("{}#{}", it.repository_name, it.key.number), place(&it));
            let reason = it.reason.unwrap_or_else(|| self.say("thumb"));
            [it.id.to_string(), pull, it.rule, place, it.declined_by.unwrap_or_default(), reason]
        });
        let columns = ["id", "pull", "rule", "place", "by", "reason"];
        Ok(self.section(
            "decisions",
            columns,
            rows.collect(),
            vec![Message::new("standing.how-to-forget")],
            false,
        ))
    }

    /// `name` is a repository's or a pull request's.
    fn is_wanted(&self, name: &str) -> bool {
        let repository = name.split('#').next().unwrap_or(name);
        self.args.repository.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(repository))
    }

    fn section<const N: usize>(
        &self,
        name: &str,
        columns: [&str; N],
        mut rows: Vec<[String; N]>,
        mut notes: Vec<Message>,
        is_always_shown: bool,
    ) -> Option<String> {
        if rows.is_empty() && !is_always_shown {
            return None;
        }
        // Counts are of use only in full.
        if name != "comments" && rows.len() > self.args.limit {
            notes.insert(
                0,
                Message::new("standing.more").number("count", rows.len() - self.args.limit),
            );
            rows.truncate(self.args.limit);
        }
        let mut lines = match rows.is_empty() {
            true => vec![self.say("none")],
            false => {
                rows.insert(0, columns.map(|it| self.say(&format!("column.{it}"))));
                aligned(&rows, usize::MAX)
            }
        };
        lines.extend(notes.iter().map(|note| self.wording.plain(note)));
        let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
        Some(format!("{BOLD}{}{BOLD:#}\n{body}", self.say(name)))
    }

    fn duration(&self, time: Duration) -> String {
        let seconds = time.as_secs() as usize;
        self.wording.plain(&match seconds {
            ..60 => Message::new("standing.seconds")
                .number("seconds", seconds)
                .number("tenths", time.subsec_millis() as usize / 100),
            _ => Message::new("standing.minutes")
                .number("minutes", seconds / 60)
                .number("seconds", seconds % 60),
        })
    }

    fn say(&self, key: &str) -> String {
        self.wording.plain(&Message::new(format!("standing.{key}")))
    }
}

fn place(remark: &StoredRemark) -> String {
    format!("{}:{}", remark.path, remark.line)
}
