//! A model server that gives exact answers and faults.
