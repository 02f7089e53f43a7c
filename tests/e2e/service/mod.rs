//! The service on a real forge.

mod proxy;
mod reviews;
mod rig;
