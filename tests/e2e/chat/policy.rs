//! A team's first steps with a policy, as its pages show them.

use super::talk::loose;
use crate::service::rig::*;

#[test]
fn a_slip_in_the_policy_is_pointed_out_and_grants_nothing_until_it_is_mended() {
    let rig = Rig::start(Settings::checks_only());
    let (lead, browser) = (rig.colleague("lead", "write"), rig.browser());
    let policy =
        format!("maintainers = [{:?}]\nfail_on = \"note\"\nquiet_pushes = true\n", lead.name);
    let slip = rig.reviewed("Policy", &[(".proofmark.toml", &policy.replace("quiet", "quite"))]);
    let comment = slip.comments(&slip.wait_for_review(1)).remove(0);
    assert_eq!(comment["position"], 3);
    assert_contains(visible(&comment), "`quiet_pushes`");
    rig.show(&browser, &slip.url, "policy-slip");

    rig.set_policy(&policy.replace("quiet", "quite"));
    let pull = rig.reviewed("Compare", &[("a.js", &loose("same")), ("b.js", &loose("equal"))]);
    assert_contains(visible(&pull.wait_for_review(1)), "`.proofmark.toml`");
    let refusal = rig.answer(&pull, &rig.write(&lead, &pull, "@bot pause"));
    assert_contains(&refusal, "`quite_pushes`");

    rig.set_policy(&policy);
    let head =
        rig.repo.commit(&pull.branch, "Mend", &[("a.js", &loose("same").replace("==", "==="))]);
    wait_for_status(&pull, &head, "failure", "1 comment still open. Fix or resolve to pass");
    rig.wait_until_idle();
    assert_eq!(pull.reviews().len(), 1);
    rig.show(&browser, &pull.url, "policy-gate");
    rig.write_on(&lead, &pull, ("b.js", 1), "@bot ignore both are numbers");
    wait_for_status(&pull, &head, "success", "No open comments");

    rig.set_policy("language = \"de\"\n");
    assert_contains(&rig.ask(&pull, "@bot help"), "| Wirkung |");
    rig.show(&browser, &pull.url, "policy-german");
}
