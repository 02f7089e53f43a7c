//! `setup`, `doctor` and the switch on a real forge.
