//! Reviews with a scripted model.
