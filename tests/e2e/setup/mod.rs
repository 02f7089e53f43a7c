//! `setup`, `doctor` and the switch on a real forge.

mod connect;
mod operator;
mod switch;
