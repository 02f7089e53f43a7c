use super::Family;

pub(super) const FAMILY: Family = Family { title: "Security", rules: &[] };
