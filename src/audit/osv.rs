//! OSV-Scanner's JSON.

use std::cmp::Reverse;

use serde_json::{Value, json};

use crate::deps::{Advisory, Ecosystem, Matches, Rating, Release, version};

/// The scanner reads its own output format as a list of packages.
pub fn package_list(releases: &[&Release]) -> Value {
    let packages: Vec<_> = releases.iter().map(|release| json!({ "package": release })).collect();
    json!({ "results": [{ "packages": packages }] })
}

pub fn matches(output: &[u8], ecosystem: Ecosystem) -> Option<Matches> {
    let output: Value = serde_json::from_slice(output).ok()?;
    let packages =
        output["results"].as_array()?.iter().flat_map(|source| items(&source["packages"]));
    let entry = |entry: &Value| {
        let package = &entry["package"];
        let release = Release::new(ecosystem, text(&package["name"]), text(&package["version"]));
        let records = items(&entry["vulnerabilities"]);
        let mut found: Vec<_> = items(&entry["groups"])
            .iter()
            .map(|group| advisory(&release, group, records))
            .collect();
        found.sort_by_cached_key(|advisory| (Reverse(advisory.severity), advisory.id.clone()));
        (release, found)
    };
    Some(packages.map(entry).collect())
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A group is one vulnerability, which several databases may each have a record of.
fn advisory(release: &Release, group: &Value, records: &[Value]) -> Advisory {
    let ids = items(&group["ids"]);
    let records = || records.iter().filter(|record| ids.contains(&record["id"]));
    let id = ids.iter().map(text).min().unwrap_or_default();
    let score =
        text(&group["max_severity"]).parse().ok().filter(|score| (0.0..=10.0).contains(score));
    let stated = records().map(|record| match text(&record["database_specific"]["severity"]) {
        "CRITICAL" => Rating::Critical,
        "HIGH" => Rating::High,
        "MODERATE" | "MEDIUM" => Rating::Medium,
        "LOW" => Rating::Low,
        _ => Rating::Unknown,
    });
    let severity = match score {
        _ if ids.iter().any(|id| text(id).starts_with("MAL-")) => Rating::Critical,
        Some(9.0..) => Rating::Critical,
        Some(7.0..) => Rating::High,
        Some(4.0..) => Rating::Medium,
        Some(_) => Rating::Low,
        None => stated.max().unwrap_or(Rating::Unknown),
    };
    let field = |name| {
        records().find_map(|record| text(&record[name]).lines().find(|line| !line.is_empty()))
    };
    let fixes = records().filter_map(|record| first_fixed(release, record));
    Advisory {
        id: id.to_owned(),
        aliases: items(&group["aliases"])
            .iter()
            .map(text)
            .filter(|alias| *alias != id)
            .map(str::to_owned)
            .collect(),
        summary: field("summary").or_else(|| field("details")).unwrap_or_default().to_owned(),
        severity,
        score,
        fixed: fixes.max_by(|a, b| version::compare(release.ecosystem, a, b)).map(str::to_owned),
    }
}

fn first_fixed<'a>(release: &Release, record: &'a Value) -> Option<&'a str> {
    let ecosystem = release.ecosystem;
    let is_ours = |affected: &&Value| {
        let package = &affected["package"];
        text(&package["ecosystem"]).starts_with(ecosystem.name())
            && ecosystem.normalize(text(&package["name"])) == ecosystem.normalize(&release.name)
    };
    let ranges = items(&record["affected"])
        .iter()
        .filter(is_ours)
        .flat_map(|affected| items(&affected["ranges"]));
    let events =
        ranges.filter(|range| range["type"] != "GIT").flat_map(|range| items(&range["events"]));
    let fixes = events.filter_map(|event| event["fixed"].as_str());
    let later = fixes.filter(|fixed| version::compare(ecosystem, fixed, &release.version).is_gt());
    later.min_by(|a, b| version::compare(ecosystem, a, b))
}
