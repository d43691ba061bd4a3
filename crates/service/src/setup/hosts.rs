//! What each MCP host needs in order to start askql.

use std::path::Path;

use serde::Serialize;
use serde_json::json;

#[derive(Debug, Clone, Serialize)]
pub struct HostSnippet {
    pub host: &'static str,
    /// Where the snippet goes.
    pub place: &'static str,
    pub snippet: String,
}

/// Hosts start servers from a folder and a `PATH` of their own, so both paths must be absolute.
pub(super) fn snippets(program: &Path, config: &Path) -> Vec<HostSnippet> {
    let (program, config) = (program.to_string_lossy(), config.to_string_lossy());
    let args = ["serve", "--config", &config];
    let common =
        json!({ "mcpServers": { "askql": { "command": program, "args": args } } }).to_string();
    let vs_code =
        json!({ "servers": { "askql": { "type": "stdio", "command": program, "args": args } } })
            .to_string();
    let command = format!(
        "claude mcp add askql -- {} serve --config {}",
        shell_word(&program),
        shell_word(&config)
    );
    vec![
        HostSnippet {
            host: "Claude Desktop",
            place: "claude_desktop_config.json",
            snippet: common.clone(),
        },
        HostSnippet { host: "Claude Code", place: "a terminal", snippet: command },
        HostSnippet { host: "Cursor", place: ".cursor/mcp.json", snippet: common },
        HostSnippet { host: "VS Code", place: ".vscode/mcp.json", snippet: vs_code },
    ]
}

fn shell_word(path: &str) -> String {
    if cfg!(windows) { format!("\"{path}\"") } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
