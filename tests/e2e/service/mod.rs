//! The service on a real forge.

mod faults;
mod operating;
mod policy;
pub mod proxy;
mod pushes;
mod reviews;
pub mod rig;
mod soak;
mod starting;
mod switching;
