//! Source files, parsed and lowered to one common form.
