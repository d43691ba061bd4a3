//! The manual's examples run, its configurations parse, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use askql_service::{Config, Environment};

use crate::harness::Askql;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let entries =
        [root.join("docs"), root].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks(language: &str) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for (path, text) in pages() {
        let bodies = text
            .split(&format!("```{language}\n"))
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>();
        found.extend(bodies.into_iter().map(|body| (path.clone(), body)));
    }
    assert!(!found.is_empty(), "the manual has no {language} block");
    found
}

/// Each `$ askql` line of a `console` block runs on the demo, and must print each line below it.
/// A line that ends in `...` need only start that way.
#[test]
fn console_examples_print_what_they_show() {
    let askql = Askql::new();
    for (path, block) in blocks("console") {
        for example in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let words = command.split('"').enumerate().flat_map(|(at, part)| match at % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            });
            let output = askql.run(&words.skip(1).collect::<Vec<_>>());
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            for line in shown.lines().filter(|line| !line.is_empty()) {
                let fits = |real: &str| {
                    line.strip_suffix("...").map_or(real == line, |start| real.starts_with(start))
                };
                assert!(
                    printed.lines().any(fits),
                    "{}: `{command}` does not print {line:?}:\n{printed}",
                    path.display()
                );
            }
        }
    }
}

#[test]
fn configurations_parse() {
    let environment = Environment::from_iter([("ASKQL_HOME", "home")]);
    for (path, block) in blocks("toml") {
        if let Err(error) = Config::parse(&block.replace("${", "{"), Path::new("."), &environment) {
            // A fragment may leave out the line that every source has.
            assert!(
                error.to_string().ends_with("`url` is missing") || block.contains("[dependencies]"),
                "{}: {error}",
                path.display()
            );
        }
    }
}

#[test]
fn links_lead_to_files() {
    for (path, text) in pages() {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in
            targets.filter(|target| !target.contains("://") && target.contains(['.', '/']))
        {
            assert!(path.with_file_name(target).exists(), "{}: {target}", path.display());
        }
    }
}
