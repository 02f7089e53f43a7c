//! The report for people: one page that loads nothing.

use std::collections::BTreeMap;

use anyhow::Result;
use minijinja::{Environment, Value};
use serde::Serialize;
use serde_json::json;

use super::{Audit, Timeline};
use crate::deps::Release;
use crate::report::{Wording, one_line};

#[derive(Serialize)]
struct Package<'a> {
    #[serde(flatten)]
    release: &'a Release,
    direct: bool,
    development: bool,
    license: &'a str,
}

pub fn report(audit: &Audit, timeline: &Timeline, wording: &Wording) -> Result<String> {
    let components = audit.snapshot.inventory.components.iter();
    let mut packages: Vec<_> = components
        .map(|own| Package {
            release: &own.release,
            direct: own.is_direct,
            development: own.is_development,
            license: own.license.as_deref().unwrap_or_default(),
        })
        .collect();
    packages.sort_by_key(|package| package.release);
    let mut environment = Environment::new();
    // The name's ending turns escaping on.
    environment.add_template("audit.html", include_str!("../../templates/audit.html"))?;
    let page = environment.get_template("audit.html")?.render(value(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "time": audit.time,
        "verdict": audit.verdict(wording),
        "subject": audit.snapshot.subject,
        "findings": audit.findings,
        "coverage": audit.coverage,
        "timeline": timeline,
        "packages": packages,
    })))?;
    // A name must not be able to reorder the text around it.
    Ok(page.lines().map(|line| one_line(line) + "\n").collect())
}

fn value(json: serde_json::Value) -> Value {
    use serde_json::Value::{Array, Bool, Null, Number, Object, String};
    match json {
        Null => ().into(),
        Bool(flag) => flag.into(),
        Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Value::from),
        String(text) => text.into(),
        Array(items) => items.into_iter().map(value).collect(),
        Object(fields) => {
            BTreeMap::from_iter(fields.into_iter().map(|(key, field)| (key, value(field)))).into()
        }
    }
}
