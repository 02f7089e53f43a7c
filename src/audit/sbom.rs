//! The inventory as CycloneDX. The graph runs from the repository over its files to the packages.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use cyclonedx_bom::external_models::uri::Uri;
use cyclonedx_bom::models::bom::SpecVersion;
use cyclonedx_bom::models::component::{Classification, Scope};
use cyclonedx_bom::models::dependency::{Dependencies, Dependency};
use cyclonedx_bom::models::hash::{Hash, HashAlgorithm, HashValue, Hashes};
use cyclonedx_bom::models::license::{License, LicenseChoice, Licenses};
use cyclonedx_bom::models::property::{Properties, Property};
use cyclonedx_bom::models::tool::Tools;
use cyclonedx_bom::models::vulnerability::{Vulnerabilities, Vulnerability};
use cyclonedx_bom::models::vulnerability_rating::{
    Score, Severity, VulnerabilityRating, VulnerabilityRatings,
};
use cyclonedx_bom::models::vulnerability_reference::{
    VulnerabilityReference, VulnerabilityReferences,
};
use cyclonedx_bom::models::vulnerability_source::VulnerabilitySource;
use cyclonedx_bom::models::vulnerability_target::{VulnerabilityTarget, VulnerabilityTargets};
use cyclonedx_bom::prelude::{Bom, Component, Components, Metadata, NormalizedString};
use packageurl::PackageUrl;
use url::form_urlencoded::byte_serialize;

use super::Audit;
use crate::deps::{self, Algorithm, Ecosystem, Origin, Rating, Release};

pub const FILE_NAME: &str = "sbom.cdx.json";
const ROOT: &str = "repository";

pub fn of_audit(audit: &Audit) -> Result<Vec<u8>> {
    let inventory = &audit.snapshot.inventory;
    let mut packages: Vec<_> = inventory.components.iter().map(package).collect();
    let mut taken = HashSet::new();
    let unique = |(position, package): (usize, &mut Component)| {
        let purl = package
            .purl
            .as_ref()
            .map(ToString::to_string)
            .filter(|purl| taken.insert(purl.clone()));
        package.bom_ref.insert(purl.unwrap_or_else(|| format!("package:{position}"))).clone()
    };
    let references: Vec<String> = packages.iter_mut().enumerate().map(unique).collect();
    let edges = |from: &str, to: Vec<String>| Dependency {
        dependency_ref: from.to_owned(),
        dependencies: to,
        provides: Vec::new(),
    };
    let refer =
        |positions: &BTreeSet<usize>| positions.iter().map(|&at| references[at].clone()).collect();

    let files = inventory.files.iter().filter(|file| !file.roots.is_empty());
    let files: Vec<_> = files.map(|file| (format!("file:{}", file.path), file)).collect();
    let mut graph =
        vec![edges(ROOT, files.iter().map(|(reference, _)| reference.clone()).collect())];
    graph.extend(files.iter().map(|(reference, file)| edges(reference, refer(&file.roots))));
    graph.extend(
        inventory
            .components
            .iter()
            .zip(&references)
            .map(|(own, reference)| edges(reference, refer(&own.dependencies))),
    );
    packages.extend(
        files.iter().map(|(reference, file)| {
            component(Classification::File, &file.path, "", Some(reference))
        }),
    );

    write(Bom {
        metadata: Some(metadata(audit)),
        components: Some(Components(packages)),
        dependencies: Some(Dependencies(graph)),
        // An empty list would say that someone had looked.
        vulnerabilities: (!audit.findings.is_empty()).then(|| vulnerabilities(audit, &references)),
        ..Bom::default()
    })
}

/// No more than the scanner needs.
pub fn of_releases(releases: &[&Release]) -> Result<Vec<u8>> {
    let components = releases.iter().map(|release| library(release, &Origin::Public));
    write(Bom { components: Some(Components(components.collect())), ..Bom::default() })
}

fn write(bom: Bom) -> Result<Vec<u8>> {
    let mut json = Vec::new();
    bom.output_as_json(&mut json, SpecVersion::V1_6)?;
    json.push(b'\n');
    Ok(json)
}

fn component(
    kind: Classification,
    name: &str,
    version: &str,
    reference: Option<&str>,
) -> Component {
    const LONGEST_VERSION: usize = 1024;
    let mut component = Component::new(kind, name, version, reference.map(str::to_owned));
    component.version.take_if(|_| !(1..=LONGEST_VERSION).contains(&version.len()));
    component
}

fn metadata(audit: &Audit) -> Metadata {
    let subject = &audit.snapshot.subject;
    let commit = subject.commit.as_deref().unwrap_or_default();
    let tool = component(Classification::Application, "proofmark", env!("CARGO_PKG_VERSION"), None);
    let coverage = audit.coverage.ecosystems.iter();
    let coverage = coverage.map(|row| {
        Property::new(format!("proofmark:coverage:{}", row.ecosystem.name()), &row.explanation)
    });
    let unread =
        audit.coverage.unread_files().map(|file| Property::new("proofmark:not-read", &file.path));
    let uncommitted = Property::new("proofmark:uncommitted", &subject.uncommitted.to_string());
    Metadata {
        timestamp: audit.time.to_string().try_into().ok(),
        tools: Some(Tools::Object { services: None, components: Some(Components(vec![tool])) }),
        component: Some(component(Classification::Application, &subject.name, commit, Some(ROOT))),
        properties: Some(Properties(coverage.chain(unread).chain([uncommitted]).collect())),
        ..Metadata::default()
    }
}

fn library(release: &Release, origin: &Origin) -> Component {
    let mut library = component(Classification::Library, &release.name, &release.version, None);
    library.purl = purl(release, origin).ok().and_then(|purl| purl.parse().ok());
    library
}

fn package(own: &deps::Component) -> Component {
    let hash = |hash: &deps::Hash| Hash {
        alg: match hash.algorithm {
            Algorithm::Md5 => HashAlgorithm::MD5,
            Algorithm::Sha1 => HashAlgorithm::SHA1,
            Algorithm::Sha256 => HashAlgorithm::SHA_256,
            Algorithm::Sha384 => HashAlgorithm::SHA_384,
            Algorithm::Sha512 => HashAlgorithm::SHA_512,
        },
        content: HashValue(hash.hex.clone()),
    };
    let license =
        |name: &String| Licenses(vec![LicenseChoice::License(License::named_license(name))]);
    let mut package = library(&own.release, &own.origin);
    package.scope = Some(if own.is_development { Scope::Excluded } else { Scope::Required });
    package.hashes =
        (!own.hashes.is_empty()).then(|| Hashes(own.hashes.iter().map(hash).collect()));
    package.licenses = own.license.as_ref().map(license);
    package.properties = Some(Properties(
        own.places.iter().map(|place| Property::new("proofmark:file", &place.path)).collect(),
    ));
    package
}

fn purl(release: &Release, origin: &Origin) -> packageurl::Result<String> {
    let kind = match release.ecosystem {
        Ecosystem::Cargo => "cargo",
        Ecosystem::Go => "golang",
        Ecosystem::Maven => "maven",
        Ecosystem::Npm => "npm",
        Ecosystem::NuGet => "nuget",
        Ecosystem::Packagist => "composer",
        Ecosystem::PyPI => "pypi",
        Ecosystem::RubyGems => "gem",
    };
    let (namespace, name) = release.ecosystem.split(&release.name);
    let mut purl = PackageUrl::new(kind, name)?;
    if let Some(namespace) = namespace {
        purl.with_namespace(namespace)?;
    }
    if !release.version.is_empty() {
        purl.with_version(&release.version)?;
    }
    match origin {
        Origin::Git { url, revision } => purl.add_qualifier(
            "vcs_url",
            format!("git+{url}@{revision}").trim_end_matches('@').to_owned(),
        )?,
        Origin::Archive(url) => purl.add_qualifier("download_url", url)?,
        Origin::Registry(host) if host.contains('.') => {
            purl.add_qualifier("repository_url", host)?
        }
        _ => &mut purl,
    };
    Ok(purl.to_string())
}

fn vulnerabilities(audit: &Audit, references: &[String]) -> Vulnerabilities {
    let mut by_id = BTreeMap::<_, Vec<_>>::new();
    for finding in &audit.findings {
        by_id.entry(&finding.advisory.id).or_default().push(finding);
    }
    let source = |id: &str| {
        let url = format!(
            "https://osv.dev/vulnerability/{}",
            byte_serialize(id.as_bytes()).collect::<String>()
        );
        VulnerabilitySource::new(Some("OSV".to_owned()), Some(Uri::new(&url)))
    };
    let vulnerability = |findings: Vec<&super::Vulnerability>| {
        let advisory = &findings[0].advisory;
        let severity = match advisory.severity {
            Rating::Critical => Severity::Critical,
            Rating::High => Severity::High,
            Rating::Medium => Severity::Medium,
            Rating::Low => Severity::Low,
            Rating::Unknown => Severity::Unknown,
        };
        let rating = VulnerabilityRating::new(
            advisory.score.and_then(|score| Score::from_f32(score as f32)),
            Some(severity),
            None,
        );
        let aliases =
            advisory.aliases.iter().map(|alias| VulnerabilityReference::new(alias, source(alias)));
        let affected = findings
            .iter()
            .map(|finding| VulnerabilityTarget::new(references[finding.component].clone()));
        let upgrades = findings.iter().filter_map(|finding| {
            let Release { name, version, .. } = &finding.package;
            Some(format!("Upgrade {name} from {version} to {}.", finding.advisory.fixed.as_ref()?))
        });
        let upgrades = upgrades.collect::<Vec<_>>().join(" ");
        Vulnerability {
            id: Some(NormalizedString::new(&advisory.id)),
            vulnerability_source: Some(source(&advisory.id)),
            vulnerability_references: Some(VulnerabilityReferences(aliases.collect())),
            vulnerability_ratings: Some(VulnerabilityRatings(vec![rating])),
            description: Some(advisory.summary.clone()),
            recommendation: Some(upgrades).filter(|text| !text.is_empty()),
            vulnerability_targets: Some(VulnerabilityTargets(affected.collect())),
            ..Vulnerability::new(None)
        }
    };
    Vulnerabilities(by_id.into_values().map(vulnerability).collect())
}
