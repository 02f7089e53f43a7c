//! Workflows, images, deployments and cloud resources.

mod container_owns_host;
mod open_to_everyone;
mod scripts;
mod secret_in_image;
mod settings;
mod untrusted_checkout;
mod unverified_download;
mod workflow_injection;

pub(super) use scripts::{Command, commands};

use super::Family;

pub(super) const FAMILY: Family = Family {
    title: "Workflows, containers and infrastructure",
    rules: &[
        &container_owns_host::RULE,
        &open_to_everyone::RULE,
        &secret_in_image::RULE,
        &untrusted_checkout::RULE,
        &unverified_download::RULE,
        &workflow_injection::RULE,
    ],
};
