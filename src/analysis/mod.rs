//! Bindings, constants, guards and local flow, on the common syntax form.
