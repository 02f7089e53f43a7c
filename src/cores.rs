//! The threads that share out parsing and checking.

use std::num::NonZero;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Each holds a file's trees, so memory grows with their number.
const MOST_THREADS: usize = 8;
/// As much as the main thread has, for trees at the limit on depth.
const STACK: usize = 8 << 20;

/// Parallel iterators that run inside one of its calls use it too.
pub static CORES: LazyLock<ThreadPool> = LazyLock::new(|| {
    // One more than there are cores, since one is often waiting for Git.
    let threads =
        (std::thread::available_parallelism().map_or(1, NonZero::get) + 1).min(MOST_THREADS);
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK).build();
    pool.expect("the system can start a thread")
});
