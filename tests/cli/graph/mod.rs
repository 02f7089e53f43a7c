//! The index, questions and MCP, through the command line.
