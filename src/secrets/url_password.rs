//! `scheme://user:password@host`

use std::net::Ipv4Addr;

use memchr::memmem;

use super::{Kind, Secret, character_classes, placeholder};

const SEPARATOR: &str = "://";
const LONGEST_AUTHORITY: usize = 512;

pub(super) fn find(text: &str) -> impl Iterator<Item = Secret> {
    memmem::find_iter(text.as_bytes(), SEPARATOR).filter_map(move |at| {
        let start = at + SEPARATOR.len();
        let rest = &text[start..text.floor_char_boundary(start + LONGEST_AUTHORITY)];
        let authority = rest.split(|c: char| c.is_whitespace() || "/\"'`\\".contains(c)).next()?;
        let (credentials, host) = authority.rsplit_once('@')?;
        let (user, password) = credentials.split_once(':')?;
        let host = host.split(|c: char| !c.is_alphanumeric() && !"-._".contains(c)).next()?;
        if user.contains(['?', '#', '[', '(', '{']) && !user.ends_with(['}', ')'])
            || is_port(password)
        {
            return None;
        }
        if placeholder::is_made_up_password(password, user) {
            return None;
        }
        // The digits and capitals of `%C3%A4` say nothing about the password.
        let mut parts = password.split('%');
        let first = parts.next().into_iter();
        let typed: String = first.chain(parts.map(|part| part.get(2..).unwrap_or(part))).collect();
        let is_strong = password.len() >= 8 && character_classes(&typed) > 1;
        let is_for_real_host = is_real(&host.to_ascii_lowercase());
        let is_for_real_user = !matches!(user.split('%').next(), Some("user" | "username" | "foo"));
        let kind = Kind::UrlPassword { is_strong, is_for_real_host, is_for_real_user };
        let part = start + user.len() + 1..start + credentials.len();
        Some(Secret { kind, start: part.start, parts: vec![part] })
    })
}

/// As in `http://host:8080?to=a@b`.
fn is_port(password: &str) -> bool {
    password.split(['?', '#', ',', ';']).next().is_some_and(|port| port.parse::<u16>().is_ok())
}

fn is_real(host: &str) -> bool {
    const STAND_INS: &[&str] =
        &["example", "test", "invalid", "localhost", "foo", "domain", "host", "127"];
    let is_for_manuals = host.parse().is_ok_and(|it: Ipv4Addr| it.is_documentation());
    !is_for_manuals
        && host.contains('.')
        && !host.split('.').any(|label| STAND_INS.contains(&label))
}
