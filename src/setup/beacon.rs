//! The service's state, carried in the bot's profile so that the switch can read it from the forge
//! and the browser never has to reach the service. `forge-hooks/` has the reader.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;

/// How often the service must publish. A killed service cannot say so, so its beacon runs out.
pub const BEACON_INTERVAL: Duration = Duration::from_secs(60);
/// Outlasts one missed renewal, and clocks that differ a little.
const LIFETIME: Duration = Duration::from_secs(150);
/// A biography holds 255 characters. With more owners than this, the switch cannot tell who is out.
const MOST_OWNERS: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelState {
    Ready,
    Downloading,
    /// Switched off in the settings.
    Off,
    Unavailable,
}

#[derive(Debug, Clone, Copy)]
pub struct Beacon<'a> {
    until: Timestamp,
    model: ModelState,
    owners: &'a [String],
}

impl<'a> Beacon<'a> {
    /// `owners` as in the settings: empty means everyone.
    pub fn running(now: Timestamp, model: ModelState, owners: &'a [String]) -> Self {
        Self { until: now.checked_add(LIFETIME).unwrap_or(now), model, owners }
    }

    pub fn stopped() -> Self {
        Self { until: Timestamp::UNIX_EPOCH, model: ModelState::Off, owners: &[] }
    }
}

/// An HTML comment, which the profile page does not show.
impl fmt::Display for Beacon<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let model = match self.model {
            ModelState::Ready => "ready",
            ModelState::Downloading => "downloading",
            ModelState::Off => "off",
            ModelState::Unavailable => "unavailable",
        };
        write!(f, "<!-- proofmark until={} model={model} owners=", self.until.as_second())?;
        if self.owners.len() <= MOST_OWNERS {
            self.owners.iter().try_for_each(|owner| write!(f, "{:04x}", owner_tag(owner)))?;
        }
        write!(f, " -->")
    }
}

/// Until when the beacon in a biography holds.
pub fn expiry(biography: &str) -> Option<Timestamp> {
    let (_, rest) = biography.split_once("proofmark until=")?;
    Timestamp::from_second(rest.split(' ').next()?.parse().ok()?).ok()
}

/// The profile is public and an owner's name may not be, so it shows 16 bits of an FNV-1a hash.
fn owner_tag(owner: &str) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = owner.to_ascii_lowercase().bytes().fold(0x811c_9dc5, step);
    (hash >> 16) ^ (hash & 0xffff)
}
