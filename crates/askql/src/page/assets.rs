//! The files of the page and the MCP App, embedded in the binary.

/// A file, and its path under `assets/`.
pub struct Asset {
    pub path: &'static str,
    pub text: &'static str,
}

impl Asset {
    pub fn media_type(&self) -> &'static str {
        match self.path.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/plain; charset=utf-8",
        }
    }
}

macro_rules! embed {
    ([$($path:literal),+ $(,)?]) => { &[$(embed!($path)),+] };
    ($path:literal) => { Asset { path: $path, text: include_str!(concat!("assets/", $path)) } };
}

pub const INDEX: &Asset = &embed!("page/index.html");
pub const CHART_LIBRARY: &Asset = &embed!("vendor/chart.js/chart.umd.min.js");
pub const CHART_LICENCE: &Asset = &embed!("vendor/chart.js/LICENSE.md");

/// What shows an answer, in both the page and the App. Each module follows those that it imports.
pub const ANSWER: &[Asset] = embed!([
    "answer/theme.css",
    "answer/answer.css",
    "answer/dom.js",
    "answer/values.js",
    "answer/csv.js",
    "answer/sql.js",
    "answer/table.js",
    "answer/shape.js",
    "answer/canvas.js",
    "answer/chart.js",
    "answer/view.js",
]);

pub const PAGE: &[Asset] = embed!([
    "page/icon.svg",
    "page/page.css",
    "page/panel.css",
    "page/api.js",
    "page/editor.js",
    "page/history.js",
    "page/schema.js",
    "page/turn.js",
    "page/workspace.js",
    "page/main.js",
]);

pub const APP: &[Asset] = embed!(["app/app.css", "app/main.js"]);
