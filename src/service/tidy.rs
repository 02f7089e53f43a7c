//! Keeps the data folder within bounds. All that it deletes can be fetched or worked out again.

use std::fs::DirEntry;
use std::path::Path;
use std::time::Duration;

use tracing::{info, warn};

use super::{Folders, Service};
use crate::store;

const INTERVAL: Duration = Duration::from_mins(15);

pub async fn run(service: &Service) -> store::Result<()> {
    loop {
        service.store.forget_old_pulls()?;
        trim_caches(service).await?;
        tokio::time::sleep(INTERVAL).await;
    }
}

/// The repositories that were reviewed longest ago go first, and none that has a job.
async fn trim_caches(service: &Service) -> store::Result<()> {
    let (folders, mut caches) = (Folders::of(&service.config), Vec::new());
    for id in folders.repository_ids() {
        let dir = folders.repository(id);
        let size = tokio::task::spawn_blocking(move || size_of(&dir)).await.unwrap_or_default();
        caches.push((service.store.last_activity(id)?, id, size));
    }
    caches.sort_unstable();
    let limit = service.config.server.max_cache_mb.saturating_mul(1 << 20);
    let mut total: u64 = caches.iter().map(|(.., size)| size).sum();
    for (_, repository, size) in caches {
        if total > limit && !service.store.has_jobs(repository)? {
            info!(
                repository,
                size, "deleting a mirror and its caches to stay within `max_cache_mb`"
            );
            delete(service, repository).await;
            total -= size;
        }
    }
    service.metrics.cache_bytes.set(total);
    Ok(())
}

/// Deletes the content of every repository that is not known to be switched on.
pub async fn delete_leftovers(service: &Service) -> store::Result<()> {
    for repository in Folders::of(&service.config).repository_ids() {
        if service.store.first_seen(repository)?.is_none() {
            delete(service, repository).await;
        }
    }
    Ok(())
}

async fn delete(service: &Service, repository: i64) {
    let dir = Folders::of(&service.config).repository(repository);
    if let Err(error) = tokio::fs::remove_dir_all(dir).await {
        warn!(repository, "cannot delete its folder yet: {error}");
    }
}

fn size_of(dir: &Path) -> u64 {
    let size = |entry: DirEntry| match entry.metadata() {
        Ok(found) if found.is_dir() => size_of(&entry.path()),
        found => found.map_or(0, |file| file.len()),
    };
    std::fs::read_dir(dir).into_iter().flatten().flatten().map(size).sum()
}
