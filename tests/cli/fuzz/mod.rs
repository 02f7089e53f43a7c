//! Damaged copies of the project's own samples must cause no panic and no hang.
//!
//! `FUZZ_ROUNDS` (1) and `FUZZ_SEED` (0) make a longer or another campaign. Round N has the seed
//! `FUZZ_SEED` + N, so the seed that a failure prints repeats it in one round.

mod change;
mod code;
mod damage;
mod dependencies;
mod replies;
mod settings;
mod text;

use fastrand::Rng;

fn rounds() -> impl Iterator<Item = Rng> {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let first: u64 = number("FUZZ_SEED", 0);
    (first..first + number("FUZZ_ROUNDS", 1)).map(|seed| {
        eprintln!("FUZZ_SEED={seed}");
        Rng::with_seed(seed)
    })
}

/// Shows the input if what follows panics.
struct Input<'a>(&'a str);

impl Drop for Input<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The input was {:?}", self.0);
        }
    }
}
