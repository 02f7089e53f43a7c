//! Vendors' token forms.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};

use super::{Kind, Secret, placeholder};

struct Form {
    vendor: &'static str,
    /// What a match starts with, in any case. Only a hit on one of these compiles the pattern.
    leads: &'static [&'static str],
    /// The secret is the whole match, or the group `value`. The first group is the random part.
    pattern: &'static str,
}

const fn form(vendor: &'static str, leads: &'static [&'static str], pattern: &'static str) -> Form {
    Form { vendor, leads, pattern }
}

#[rustfmt::skip]
const FORMS: &[Form] = &[
    form("age", &["AGE-SECRET-KEY-1"], r"AGE-SECRET-KEY-1([0-9A-Z]{58})"),
    form("Anthropic", &["sk-ant-"], r"sk-ant-[a-z]+\d\d-([\w-]{40,})"),
    form("Atlassian", &["ATATT3"], r"ATATT3([\w=-]{100,})"),
    form("AWS", &["AKIA", "ASIA"], r"A[KS]IA([A-Z0-9]{16})\b"),
    form("AWS", &["secret_access_key", "secretaccesskey", "aws_secret"],
        r#"(?i:(?:aws_)?secret(?:_?access)?(?:_?key)?)["'\]]*\s*(?:=>|:=|[:=])\s*["']?(?<value>[A-Za-z0-9/+]{40})(?:[^\w/+]|$)"#),
    form("Azure", &["AccountKey=", "SharedAccessKey="], r"[A-Za-z]+=(?<value>[A-Za-z0-9/+]{43,}=)"),
    form("crates.io", &["cio"], r"cio([A-Za-z0-9]{32})\b"),
    form("Databricks", &["dapi"], r"dapi([a-f0-9]{32})\b"),
    form("DigitalOcean", &["dop_v1_", "doo_v1_", "dor_v1_"], r"do[por]_v1_([a-f0-9]{64})"),
    form("Discord", &["discord.com/api/webhooks/"], r"discord\.com/api/webhooks/\d+/(?<value>[\w-]{60,})"),
    form("Docker Hub", &["dckr_pat_", "dckr_oat_"], r"dckr_[po]at_([\w-]{27,})"),
    form("Doppler", &["dp.pt.", "dp.st."], r"dp\.[ps]t\.(?:[a-z0-9_-]+\.)?([A-Za-z0-9]{40,})"),
    form("Gitea or Forgejo", &["gitea_token", "forgejo_token"],
        r#"(?i:[a-z]+_token)["'\]]*\s*(?:=>|:=|[:=])\s*["']?(?<value>[a-f0-9]{40})\b"#),
    form("GitHub", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"gh[pousr]_([A-Za-z0-9]{36,})"),
    form("GitHub", &["github_pat_"], r"github_pat_(\w{70,})"),
    form("GitLab", &["glpat-", "gldt-", "glrt-", "glptt-"], r"gl[a-z]+-([\w-]{20,})(?:\.[\w.]*\w)?"),
    form("Google", &["AIza"], r"AIza([\w-]{35,})"),
    form("Google", &["GOCSPX-"], r"GOCSPX-([\w-]{28,})"),
    form("Grafana", &["glsa_", "glc_"], r"gl(?:sa|c)_([\w+/=]{32,})"),
    form("Groq", &["gsk_"], r"gsk_([A-Za-z0-9]{48,})"),
    form("Hugging Face", &["hf_"], r"hf_([A-Za-z0-9]{34,})"),
    form("Linear", &["lin_api_"], r"lin_api_([A-Za-z0-9]{40})"),
    form("npm", &["npm_"], r"npm_([A-Za-z0-9]{36,})"),
    form("OpenAI", &["sk-"], r"sk-(?:proj|svcacct|admin)-([\w-]{40,})"),
    form("OpenAI", &["sk-"], r"sk-([A-Za-z0-9]{48})\b"),
    form("Postman", &["PMAK-"], r"PMAK-([a-f0-9]{24}-[a-f0-9]{34})"),
    form("PyPI", &["pypi-AgE"], r"pypi-AgE([\w-]{50,})"),
    form("RubyGems", &["rubygems_"], r"rubygems_([a-f0-9]{48})"),
    form("SendGrid", &["SG."], r"SG\.([\w-]{22}\.[\w-]{43})"),
    form("Sentry", &["sntrys_", "sntryu_"], r"sntry[su]_([\w+/=]{60,})"),
    form("Shopify", &["shpat_", "shpss_", "shpca_", "shppa_"], r"shp[a-z]{2}_([a-fA-F0-9]{32})"),
    form("Slack", &["xox", "xapp-"], r"(?:xox[abeprs]|xapp)-\d[0-9A-Z-]*-([A-Za-z0-9]{20,})"),
    form("Slack", &["hooks.slack.com/"], r"hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/(?<value>[A-Za-z0-9]{24,})"),
    form("Square", &["sq0atp-", "sq0csp-"], r"sq0[a-z]{3}-([\w-]{22,})"),
    form("Stripe", &["sk_live_", "rk_live_", "whsec_"], r"(?:[sr]k_live|whsec)_([A-Za-z0-9]{24,})"),
    form("Tailscale", &["tskey-"], r"tskey-[a-z]+-([A-Za-z0-9]{8,}-[A-Za-z0-9]{20,})"),
    form("Telegram", &["api.telegram.org/bot"], r"api\.telegram\.org/bot\d+:(?<value>[\w-]{35})"),
    form("Vault", &["hvs.", "hvb."], r"hv[sb]\.([\w-]{24,})"),
];

/// No token is longer, and the bound keeps the search linear.
const LONGEST: usize = 1024;

static LEADS: LazyLock<(Option<AhoCorasick>, Vec<usize>)> = LazyLock::new(|| {
    let pairs = FORMS
        .iter()
        .enumerate()
        .flat_map(|(index, form)| form.leads.iter().map(move |lead| (lead, index)));
    let (leads, forms): (Vec<&&str>, Vec<usize>) = pairs.unzip();
    (AhoCorasick::builder().ascii_case_insensitive(true).build(leads).ok(), forms)
});

fn pattern(index: usize) -> Option<&'static Regex> {
    static COMPILED: [OnceLock<Option<Regex>>; FORMS.len()] =
        [const { OnceLock::new() }; FORMS.len()];
    // ASCII classes compile hundreds of times faster than Unicode ones.
    let compile =
        || RegexBuilder::new(&format!("^(?:{})", FORMS[index].pattern)).unicode(false).build().ok();
    COMPILED[index].get_or_init(compile).as_ref()
}

pub(super) fn find(text: &str) -> impl Iterator<Item = Secret> {
    let (searcher, forms) = &*LEADS;
    let hits = searcher.iter().flat_map(move |searcher| searcher.find_overlapping_iter(text));
    hits.filter_map(move |hit| token_at(text, hit.start(), forms[hit.pattern()]))
}

fn token_at(text: &str, start: usize, index: usize) -> Option<Secret> {
    let (before, rest) = text.as_bytes().split_at(start);
    let follows_escape = before.ends_with(b"\\n") || before.ends_with(b"\\t");
    if before.last().is_some_and(u8::is_ascii_alphanumeric) && !follows_escape {
        return None;
    }
    let captures = pattern(index)?.captures(&rest[..rest.len().min(LONGEST)])?;
    let value = captures.name("value").or(captures.get(0))?;
    if placeholder::is_made_up_token(str::from_utf8(captures.get(1)?.as_bytes()).ok()?) {
        return None;
    }
    let part = start + value.start()..start + value.end();
    Some(Secret {
        kind: Kind::Token { vendor: FORMS[index].vendor },
        start: part.start,
        parts: vec![part],
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_pattern_compiles_and_has_a_random_part() {
        assert!(super::LEADS.0.is_some());
        for (index, form) in super::FORMS.iter().enumerate() {
            assert_eq!(
                super::pattern(index).map(|regex| regex.captures_len()),
                Some(2),
                "{}",
                form.pattern
            );
        }
    }
}
