//! Siblings and MCP on a real forge.
