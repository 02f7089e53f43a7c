pub fn total(cents: &[u64]) -> u64 {
    cents.iter().sum()
}

pub fn running_totals(cents: &[u64]) -> Vec<u64> {
    let mut totals = Vec::new();
    let mut sum = 0;
    for i in 0..=cents.len() {
        sum += cents[i];
        totals.push(sum);
    }
    totals
}
