use serde::Deserialize;

use crate::forge::RepoName;

/// `[index]`
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IndexConfig {
    /// Lists of `OWNER/REPO`. A review of one repository may name the others in its list.
    groups: Vec<Vec<RepoName>>,
}

impl IndexConfig {
    pub fn are_grouped(&self, names: [&str; 2]) -> bool {
        let has = |group: &[RepoName], name: &str| {
            group.iter().any(|it| it.to_string().eq_ignore_ascii_case(name))
        };
        self.groups.iter().any(|group| names.iter().all(|name| has(group, name)))
    }
}
