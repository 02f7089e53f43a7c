use super::Family;

pub(super) const FAMILY: Family =
    Family { title: "Workflows, containers and infrastructure", rules: &[] };
