//! `setup`, `doctor` and the switch on a real forge.

mod connect;
mod doctor;
mod first_review;
mod maintain;
mod operator;
mod packages;
mod switch;
