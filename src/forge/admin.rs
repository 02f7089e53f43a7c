//! The calls that need more rights than the bot has.
