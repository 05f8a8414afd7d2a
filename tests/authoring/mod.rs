//! `ivd-mcp plugin new`, and the projects that it writes.

mod scaffold;
