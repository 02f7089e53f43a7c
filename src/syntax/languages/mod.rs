//! One file a language.

mod c;
mod component;
mod csharp;
mod dockerfile;
mod go;
mod hcl;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod ruby;
mod rust;
mod shell;
mod swift;
mod yaml;

use super::language::Spec;

pub(super) static SPECS: &[&Spec] = &[
    &python::SPEC,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &go::SPEC,
    &rust::SPEC,
    &java::SPEC,
    &csharp::SPEC,
    &c::C,
    &c::CPP,
    &php::SPEC,
    &ruby::SPEC,
    &kotlin::SPEC,
    &shell::SPEC,
    &swift::SPEC,
    &component::SPEC,
    &yaml::SPEC,
    &dockerfile::SPEC,
    &hcl::SPEC,
];

/// What every language's file needs.
mod prelude {
    pub(super) use std::sync::OnceLock;

    pub(super) use crate::syntax::draft::Draft;
    pub(super) use crate::syntax::language::{Spec, as_written};
    pub(super) use crate::syntax::table::*;
    pub(super) use crate::syntax::{Assignment, Flag, Kind as K, Language, Op, Role as R, Traits};
}
