//! Manifests and lock files: what they list, and what a change to them brings in. Does no I/O.

mod advisory;
mod document;
mod ecosystem;
mod formats;
mod inventory;
mod listing;
mod manifest;
mod origin;
mod popular;
mod raise;
mod review;
mod shelf;
mod source;
pub mod version;

pub use advisory::{Advisories, Advisory, Matches, NoAdvisories, Rating, Scan};
pub use ecosystem::{Ecosystem, Release};
pub use formats::{LARGEST_FILE, is_dependency_file};
pub use inventory::{Component, Inventory, InventoryFile, Place};
pub use listing::{Algorithm, Hash};
pub use origin::Origin;
pub use raise::{Declaration, raise};
pub use review::{RULES, Reviewed, review};
