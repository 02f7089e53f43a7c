//! The checks, through the command line.
