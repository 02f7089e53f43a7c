//! Connecting to a forge, and finding what is wrong with the connection.
