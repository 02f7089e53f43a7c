//! The forge's API and webhooks.
