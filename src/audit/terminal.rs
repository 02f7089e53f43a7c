//! An audit in a few lines.

use super::{Audit, findings};
use crate::finding::Message;
use crate::report::{Wording, aligned};

const MOST_ROWS: usize = 20;
const WIDEST_COLUMN: usize = 60;

impl Audit {
    /// The outcome in one or two sentences, which never call unchecked packages clean.
    pub fn verdict(&self, wording: &Wording) -> String {
        let count = |(rating, count): (crate::deps::Rating, usize)| {
            format!("{count} {}", wording.plain(&rating.message()))
        };
        let ratings: Vec<_> = findings::counts(&self.findings).into_iter().map(count).collect();
        let verdict = Message::new("audit.verdict")
            .number("findings", self.findings.len())
            .text("ratings", ratings.join(", "))
            .number("packages", self.snapshot.inventory.components.len())
            .number("checked", self.coverage.checked())
            .number("complete", self.coverage.complete.into());
        wording.plain(&verdict)
    }

    pub fn text(&self, wording: &Wording) -> String {
        let finding = |finding: &super::Vulnerability| {
            let (advisory, package) = (&finding.advisory, &finding.package);
            let fix = advisory
                .fixed
                .iter()
                .fold(Message::new("audit.terminal.fix"), |fix, fixed| fix.text("fixed", fixed));
            let rating = wording.plain(&advisory.severity.message());
            vec![
                rating,
                format!("{} {}", package.name, package.version),
                advisory.id.clone(),
                wording.plain(&fix),
            ]
        };
        let ecosystems = self.coverage.ecosystems.iter().map(|row| {
            let share = Message::new("audit.terminal.share")
                .number("checked", row.checked)
                .number("packages", row.packages);
            vec![row.ecosystem.name().to_owned(), wording.plain(&share), row.explanation.clone()]
        });
        let files = self
            .coverage
            .files
            .iter()
            .filter_map(|file| Some(vec![file.path.clone(), file.reason.clone()?]));
        let tables =
            [self.findings.iter().map(finding).collect(), ecosystems.collect(), files.collect()];
        let tables: String = tables.into_iter().map(|rows| table(rows, wording)).collect();
        format!("{tables}{}\n", self.verdict(wording))
    }
}

fn table(mut rows: Vec<Vec<String>>, wording: &Wording) -> String {
    let more = rows.split_off(rows.len().min(MOST_ROWS)).len();
    let more = (more > 0)
        .then(|| wording.plain(&Message::new("audit.terminal.more").number("count", more)) + "\n");
    let lines = aligned(&rows, WIDEST_COLUMN).into_iter().map(|line| line + "\n");
    lines.chain(more).chain(rows.first().map(|_| "\n".to_owned())).collect()
}
