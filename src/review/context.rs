use std::path::Path;

use crate::change::Change;
use crate::config::Config;
use crate::config::policy::Policy;
use crate::git::Repo;
use crate::graph::Surroundings;
use crate::model::Guidance;
use crate::report::Wording;

/// What a review needs besides the change.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub repo: &'a Repo,
    pub policy: &'a Policy,
    pub config: &'a Config,
    /// For what is slow to work out. It may be missing or read-only.
    pub cache_dir: &'a Path,
}

impl<'a> Context<'a> {
    pub(super) fn surroundings(&self, change: &Change) -> Surroundings<'a> {
        let (deny, defaults) = (&self.policy.access.deny, &self.config.policy);
        Surroundings::new(change, self.repo, deny, defaults, self.cache_dir)
    }

    /// What the model is told for the whole review.
    pub fn guidance(&self, wording: &Wording) -> Guidance {
        Guidance { language: wording.language_name(), guide: self.policy.guide.clone() }
    }
}
