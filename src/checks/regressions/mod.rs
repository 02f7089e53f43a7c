use super::Family;

pub(super) const FAMILY: Family = Family { title: "Before against after", rules: &[] };
