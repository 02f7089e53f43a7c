//! Reviews with a real model server.
