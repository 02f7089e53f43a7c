//! Connecting to a forge, and finding out what is wrong with the connection.

mod beacon;

pub use beacon::{BEACON_INTERVAL, Beacon, ModelState};
