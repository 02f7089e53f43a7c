pub fn total(cents: &[u64]) -> u64 {
    cents.iter().sum()
}
