//! Paths inside a repository. The top folder is the empty string.

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// From the file's own folder up to the top.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| (!inner.is_empty()).then(|| folder(inner)))
}

/// Steps that lead out of the repository are kept, so the result names no file in it.
pub fn join(folder: &str, relative: &str) -> String {
    let mut steps = Vec::new();
    for step in folder.split('/').chain(relative.split('/')) {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|last| *last != "..") => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// The way down from `outer` to `inner`.
pub fn below<'a>(outer: &str, inner: &'a str) -> &'a str {
    inner.strip_prefix(outer).unwrap_or(inner).trim_start_matches('/')
}
