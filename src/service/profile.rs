//! Publishes the service's state in the bot's profile, where the switch reads it.

use jiff::Timestamp;
use tokio::time::timeout;
use tracing::warn;

use super::queue::ModelCondition;
use super::{PAUSE, Service, wording_or_english};
use crate::finding::Message;
use crate::forge;
use crate::setup::{BEACON_INTERVAL, Beacon, ModelState};

/// The beacon needs the rest of a biography's 255 characters.
const LONGEST_SENTENCE: usize = 60;

pub async fn run(service: &Service) {
    let mut conditions = service.model.subscribe();
    let mut has_warned = false;
    loop {
        let state = state_of(*conditions.borrow_and_update());
        let beacon = Beacon::running(Timestamp::now(), state, &service.forge_config.owners);
        let published = publish(service, beacon).await;
        if let Err(error) = &published
            && !has_warned
        {
            warn!("the switch will say that the service is down: {error}");
        }
        has_warned = published.is_err();
        let pause = if has_warned { BEACON_INTERVAL / 6 } else { BEACON_INTERVAL };
        let _ = timeout(pause, conditions.wait_for(|now| state_of(*now) != state)).await;
    }
}

/// If this fails, the beacon runs out by itself.
pub async fn say_stopped(service: &Service) {
    let _ = timeout(PAUSE, publish(service, Beacon::stopped())).await;
}

async fn publish(service: &Service, beacon: Beacon<'_>) -> forge::Result<()> {
    let sentence = wording_or_english(&service.config, None).plain(&Message::new("status.profile"));
    let sentence: String = sentence.chars().take(LONGEST_SENTENCE).collect();
    service.forge.set_description(&format!("{sentence} {beacon}")).await
}

fn state_of(condition: ModelCondition) -> ModelState {
    match condition {
        ModelCondition::Off => ModelState::Off,
        ModelCondition::Idle | ModelCondition::Reading { .. } => ModelState::Ready,
        ModelCondition::Downloading { .. } => ModelState::Downloading,
        ModelCondition::Unavailable => ModelState::Unavailable,
    }
}
