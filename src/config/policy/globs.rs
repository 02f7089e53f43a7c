use globset::{GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::Deserialize;

/// Patterns as in .gitignore: one without a slash matches at any depth, and a folder takes all that is in it.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(with = "Vec<String>")]
pub struct Globs {
    from_top: Vec<GlobSet>,
    at_any_depth: Vec<GlobSet>,
    is_everything: bool,
}

impl Globs {
    pub fn everything() -> Self {
        Self { is_everything: true, ..Self::default() }
    }

    pub fn matches(&self, path: &str) -> bool {
        let has_name = |set: &GlobSet| path.split('/').any(|name| set.is_match(name));
        self.matches_from_top(path) || self.at_any_depth.iter().any(has_name)
    }

    /// For names in which a slash does not begin a new scope, as with branches.
    pub fn matches_from_top(&self, path: &str) -> bool {
        let mut prefixes = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        self.is_everything
            || prefixes.any(|prefix| self.from_top.iter().any(|set| set.is_match(prefix)))
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.from_top.extend_from_slice(&other.from_top);
        self.at_any_depth.extend_from_slice(&other.at_any_depth);
        Self { is_everything: self.is_everything || other.is_everything, ..self }
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let (mut from_top, mut at_any_depth) = (GlobSet::builder(), GlobSet::builder());
        for written in &patterns {
            if written.starts_with('!') {
                return Err(format!(
                    "`{written}` is an exception, and there are none; list only what should match"
                ));
            }
            // People on Windows write backslashes.
            let pattern = written.trim().replace('\\', "/");
            let pattern = pattern.trim_end_matches('/');
            let glob = GlobBuilder::new(pattern.trim_start_matches("./").trim_start_matches('/'))
                .literal_separator(true)
                .build();
            let glob =
                glob.map_err(|error| format!("`{written}` is not a pattern: {}", error.kind()))?;
            if !pattern.contains('/') {
                at_any_depth.add(glob.clone());
            }
            from_top.add(glob);
        }
        let build = |set: globset::GlobSetBuilder| {
            set.build().map(|set| vec![set]).map_err(|error| error.to_string())
        };
        Ok(Self {
            from_top: build(from_top)?,
            at_any_depth: build(at_any_depth)?,
            is_everything: false,
        })
    }
}
