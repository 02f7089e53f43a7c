use regex::regex;

use super::known::Known;
use super::remark::Remark;
use super::sides::{Edit, Sides};
use crate::checks::{Example, Rule};
use crate::deps::Ecosystem;
use crate::deps::listing::{Hook, HookKind};
use crate::finding::{Message, Severity};

pub const RULE: Rule = Rule {
    id: "install-script",
    severity: Severity::Warning,
    summary: "The change adds code that runs when dependencies are installed",
    reason: "An install script runs with the rights of whoever installs, before anyone has started \
        the program. Reported are a new or changed `preinstall`, `install` or `postinstall` script, \
        Composer's install and update hooks, a package that pnpm is newly allowed to build, and a \
        newly locked package that has a script or is a Composer plugin.\n\n\
        `prepare` and `post-autoload-dump` are reported only when they download or evaluate code. \
        An upgrade of a package that had a script before is not reported. The lock files of Yarn, \
        of pnpm 9 and of npm 6 do not say which packages have one, nor does pnpm of optional ones.",
    bad: &[Example::new(
        "package.json",
        "{ \"scripts\": { \"postinstall\": \"node fetch-tool.js\" } }\n",
    )],
    good: &[Example::new(
        "package.json",
        "{ \"scripts\": { \"fetch-tool\": \"node fetch-tool.js\" } }\n",
    )],
    ..super::ANY_FILE
};

/// Comes with every file watcher, ships prebuilt, and is flagged only for its `binding.gyp`.
const FLAGGED_WITHOUT_SCRIPT: &str = "fsevents";

pub fn check<'a>(sides: &Sides<'a>, known: &Known) -> Vec<Remark<'a>> {
    let hooks = sides.hooks(&[HookKind::Install, HookKind::Routine, HookKind::Permission]);
    let own = hooks
        .filter(|(_, hook)| !known.has_hook(hook))
        .filter_map(|(edit, hook)| own_hook(edit, hook));
    own.chain(sides.locks().flat_map(newly_locked)).collect()
}

fn own_hook<'a>(edit: &Edit<'a>, hook: &Hook) -> Option<Remark<'a>> {
    let fetches_or_evaluates = regex!(
        r"(?-u)\b(curl|wget|base64|powershell|eval)\b|https?://|\b(node|php|python3?) +(-[epcr]|--eval)\b"
    );
    let key = match hook.kind {
        HookKind::Permission if was_unrestricted(edit) => return None,
        HookKind::Permission => "deps.install-script.allowed",
        HookKind::Routine if !fetches_or_evaluates.is_match(&hook.command) => return None,
        _ if hook.command.trim().is_empty() => return None,
        _ => "deps.install-script.own",
    };
    let message = Message::new(key).code("command", &hook.command);
    Some(Remark::new(&RULE, edit.change, &[hook.line], &hook.name, message))
}

/// A first list of allowed packages narrows what runs: older versions of pnpm ran every script.
fn was_unrestricted(edit: &Edit<'_>) -> bool {
    !edit
        .old
        .iter()
        .flat_map(|old| &old.listing.hooks)
        .any(|hook| hook.kind == HookKind::Permission)
}

fn newly_locked<'a>(edit: &Edit<'a>) -> Vec<Remark<'a>> {
    let would_have_said = edit.old.as_ref().is_some_and(|old| old.listing.records_scripts);
    let key = match edit.new.format.ecosystem {
        Ecosystem::Packagist => "deps.install-script.plugin",
        _ => "deps.install-script.locked",
    };
    let remarks = edit.new.listing.packages.iter().filter_map(|package| {
        let line = package.script_line.filter(|_| package.name != FLAGGED_WITHOUT_SCRIPT)?;
        // A lock file that is only written anew may mark a version that it did not mark before.
        let is_old = edit.earlier(&package.name).any(|old| {
            old.script_line.is_some()
                || !would_have_said
                || old.version == package.version && old.origin == package.origin
        });
        let lines = [line, package.line, package.version_line];
        (!is_old).then(|| Remark::new(&RULE, edit.change, &lines, &package.name, Message::new(key)))
    });
    remarks.collect()
}
