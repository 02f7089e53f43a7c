//! `setup`, `doctor` and the switch on a real forge.

mod connect;
mod doctor;
mod operator;
mod switch;
