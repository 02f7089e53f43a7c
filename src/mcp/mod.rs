//! The index as MCP tools, the same over standard input and output and over HTTP.
//!
//! [`tools`] describes them, and a [`Workspace`] answers them. Over HTTP, [`hosted`] first asks the
//! forge which repositories the caller may read, and a child process gets only those.

mod call;
mod hosted;
mod http;
mod local;
mod posted;
mod tools;
mod workspace;

pub use hosted::answer_one_call;
pub use http::router;
pub use local::serve;
use workspace::Workspace;

/// The same whether it does not exist, is switched off or may not be read.
fn no_such_repository() -> anyhow::Error {
    anyhow::anyhow!("there is no such repository; the tool `repositories` lists them")
}
