//! The MCP App: one self-contained document, in which a host shows an answer's table and chart.

use serde_json::{Value, json};

use super::assets::{ANSWER, APP, CHART_LIBRARY, CHART_LICENCE};

/// The name of the MCP Apps extension among a server's capabilities.
pub const EXTENSION: &str = "io.modelcontextprotocol/ui";

/// The resource that `run_query` and `ask` name in their `_meta.ui.resourceUri`.
pub const URI: &str = "ui://askql/answer";

/// The only type that the MCP Apps extension defines.
const MIME_TYPE: &str = "text/html;profile=mcp-app";

/// The App's entry in `resources/list`.
pub fn listing() -> Value {
    let description = "Shows an answer as a table and a chart";
    json!({"uri": URI, "name": "answer", "description": description, "mimeType": MIME_TYPE})
}

/// The result of `resources/read`. It declares no domains, so a host allows it no network.
pub fn contents() -> Value {
    let meta = json!({"ui": {"prefersBorder": true}});
    json!({"contents": [{"uri": URI, "mimeType": MIME_TYPE, "text": document(), "_meta": meta}]})
}

/// The App's HTML. A host's frame can fetch nothing from askql, so every file is inlined.
fn document() -> String {
    let styles: String = texts(".css").collect();
    let script: String = texts(".js").map(without_module_syntax).collect();
    let (library, licence) = (CHART_LIBRARY.text, CHART_LICENCE.text);
    let version = env!("CARGO_PKG_VERSION");
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>askql</title>
<style>{styles}</style>
<main id="app" data-version="{version}"><p class="progress busy" role="status">Running…</p></main>
<script>/* {licence} */ {library}</script>
<script type="module">{script}</script>
</html>"#
    )
}

fn texts(extension: &str) -> impl Iterator<Item = &'static str> {
    ANSWER.iter().chain(APP).filter(move |a| a.path.ends_with(extension)).map(|asset| asset.text)
}

/// Lets modules be joined into one. That takes distinct top-level names and no renamed imports,
/// and the formatter's layout: `import` and `export` start their lines, and a statement ends one.
fn without_module_syntax(module: &str) -> String {
    let mut script = String::new();
    let mut is_in_import = false;
    for line in module.lines() {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.ends_with(';');
        } else {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
    }
    script
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_lose_their_imports_and_exports() {
        let module = "import { a } from \"./a.js\";\nimport {\n  b,\n} from \"./b.js\";\n\
                      export const c = a + b;\nimportant();\n";
        assert_eq!(without_module_syntax(module), "const c = a + b;\nimportant();\n");
    }

    #[test]
    fn no_inlined_file_can_end_its_element() {
        let document = document().to_lowercase();
        let count = |text| document.matches(text).count();
        assert_eq!([count("</script"), count("</style"), count("<!--")], [2, 1, 0]);
    }
}
