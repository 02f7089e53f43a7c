//! Dependencies in reviews, and `proofmark audit`.
