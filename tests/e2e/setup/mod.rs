//! `setup`, `doctor` and the switch on a real forge.

mod connect;
mod doctor;
mod first_review;
mod operator;
mod switch;
