use std::fs;

use super::*;

fn load(
    files: &[(&str, &[u8])],
    variables: &[(&str, &str)],
    overrides: Overrides,
) -> Result<Config, ConfigError> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("other")).unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let environment = variables.iter().copied().chain([("ASKQL_HOME", "home")]).collect();
    Config::load_in(folder.path(), environment, &overrides)
}

fn error_of(config: &str) -> String {
    load(&[("askql.toml", config.as_bytes())], &[], Overrides::default()).unwrap_err().to_string()
}

fn url(config: &Config) -> &str {
    config.sources[0].connection.url.expose()
}

const ONE_SOURCE: &str = "[sources.shop]\nurl = \"${SHOP_URL}\"\n";

#[test]
fn with_nothing_named_the_source_is_the_demo() {
    let config = load(&[], &[], Overrides::default()).unwrap();
    assert_eq!(config.sources[0].name.as_deref(), Some("demo"));
    assert!(config.demo.unwrap().ends_with("home/demo.sqlite"));
}

#[test]
fn the_process_wins_over_the_env_file_beside_the_configuration() {
    let files: &[(&str, &[u8])] = &[
        ("other/a.toml", ONE_SOURCE.as_bytes()),
        ("other/.env", b"SHOP_URL=beside"),
        (".env", b"SHOP_URL=working"),
    ];
    let named = || Overrides { config: Some("other/a.toml".into()), ..Overrides::default() };
    assert_eq!(url(&load(files, &[], named()).unwrap()), "beside");
    assert_eq!(url(&load(files, &[("SHOP_URL", "process")], named()).unwrap()), "process");
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let env = "# the shop\n\nexport SHOP_URL='C:\\data\\shop $1.db'\n";
    for (config, env) in [
        (windows(ONE_SOURCE).into_bytes(), windows(env).into_bytes()),
        (utf16(ONE_SOURCE), utf16(env)),
    ] {
        let config =
            load(&[("askql.toml", &config), (".env", &env)], &[], Overrides::default()).unwrap();
        assert_eq!(url(&config), "C:\\data\\shop $1.db");
    }
}

#[test]
fn a_variable_cannot_change_the_files_structure() {
    let hostile = "x\", tables = [\"*\"] #";
    let config = load(
        &[("askql.toml", ONE_SOURCE.as_bytes())],
        &[("SHOP_URL", hostile)],
        Overrides::default(),
    )
    .unwrap();
    assert_eq!((url(&config), &config.sources[0].policy.tables), (hostile, &None));
}

#[test]
fn a_flag_beats_a_source_which_beats_the_limits_table() {
    let text = "[limits]\nmax_rows = 5\ntimeout = 2\nmax_bytes = 9\n\
                [sources.z]\nurl = 'z'\nlimits = { max_rows = 6, timeout = '3s' }\n[sources.a]\nurl = 'a'";
    let overrides = Overrides { max_rows: NonZeroU32::new(7), ..Overrides::default() };
    let config = load(&[("askql.toml", text.as_bytes())], &[], overrides).unwrap();
    let seen: Vec<_> = config
        .sources
        .iter()
        .map(|one| (one.limits.max_rows, one.limits.timeout.as_secs(), one.limits.max_bytes))
        .collect();
    assert_eq!(seen, [(7, 3, 9), (7, 2, 9)]);
}

#[test]
fn a_database_beside_sources_is_an_error() {
    let files: &[(&str, &[u8])] = &[("askql.toml", b"[sources.a]\nurl = 'a'")];
    assert!(
        load(files, &[("ASKQL_DB", "b")], Overrides::default())
            .unwrap_err()
            .to_string()
            .contains("has sources")
    );
}

#[test]
fn errors_name_the_line_and_quote_no_secret() {
    for (config, cause) in [
        (
            "[sources.a]\nurl = 'hunter2'\nhiden_columns = []",
            "line 3: unknown field `hiden_columns`",
        ),
        ("[sources.a]\nurl = 'hunter2", "line 2"),
        ("[auth]\nkeys = ['hunter2']", "line 2: expected"),
        ("\n[sources.a]\nurl = '${NOT_SET}'", "line 3: ${NOT_SET} is not set"),
        ("[sources.a]\nurl = \"C:\\Users\\hunter2\"", "single quotes"),
        ("[sources.a]\nurl = \"C:\\temp\\new.db\"", "single quotes"),
        ("[sources.a]\nurl = “hunter2”", "curly quotes"),
        ("[sources.a]\nurl\u{a0}= 'hunter2'", "no-break"),
        ("[sources.a.notes]\norders.status = 'hunter2'", "has a dot in quotes"),
        ("[sources.a]\nmasked_columns = { t.email = 'redact' }", "has a dot in quotes"),
        ("[sources.a.notes]\nt = 'x'\nhidden_columns = ['t.a']", "nearest [heading]"),
        ("[sources.a]\nhidden_columns = 'hunter2'", "in brackets"),
        ("[sources.a.verified]\nquestion = 'Why?'", "double brackets"),
        ("[limits]\ntimeout = '0s'", "line 2: expected a time above zero"),
        ("[limits]\nmax_rows = 0", "line 2"),
        ("[sources.a]\ntables = []", "sources.a: `url` is missing"),
        ("[sources.a]\nurl = 'a'\ntimezone = 'Mars'", "not known"),
        ("[sources.a]\nurl = 'a'\nrow_filters = { t = 'c = :tenant' }", "needs a `tenancy`"),
        ("[sources.a]\nurl = 'a'\npassword_command = ['true']", "only if you pass --config"),
    ] {
        let error = error_of(config);
        assert!(error.contains(cause) && !error.contains("hunter2"), "{config}: {error}");
    }
    for (line, cause) in [
        ("B='hunter2", "line 2: a quote is never closed"),
        ("B='hunter2'x", "line 2: text follows"),
        ("B=“hunter2”", "line 2: the quotes are curly"),
        ("hunter2\nC=1", "line 2: expected NAME=value"),
        ("set B=hunter2", "line 2: expected NAME=value"),
    ] {
        let text = format!("A=1\n{line}");
        let error =
            load(&[(".env", text.as_bytes())], &[], Overrides::default()).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_value_in_the_env_file_is_taken_as_it_stands() {
    for (written, value) in [
        ("pa$sword#1", Some("pa$sword#1")),
        ("\"pa$sword #1\" # note", Some("pa$sword #1")),
        (" My App's name \t# note", Some("My App's name")),
        (r"C:\new\shop.db", Some(r"C:\new\shop.db")),
        (r#""C:\new \"shop\".db""#, Some(r#"C:\new "shop".db"#)),
        ("\"two\nB=lines\"", Some("two\nB=lines")),
        ("postgres://${HOST}/shop", Some("postgres://db/shop")),
        ("'${HOST}'", Some("${HOST}")),
        ("${NOT_SET}", Some("${NOT_SET}")),
        (" # note", None),
        ("", None),
    ] {
        let text = format!("HOST=db\n# A's note\nA={written}\nexport B = last");
        let config = load(&[(".env", text.as_bytes())], &[], Overrides::default()).unwrap();
        let read = ["A", "B"].map(|name| config.environment.get(name));
        assert_eq!(read, [value, Some("last")], "{written}");
    }
}

fn load_with_secrets(env_file: &str, config: &str, overrides: Overrides) -> Result<Config, String> {
    let files = [(".env", env_file.as_bytes()), ("askql.toml", config.as_bytes())];
    let variables = [
        ("SECRET", "hunter2"),
        ("PGPASSWORD", "hunter2"),
        ("PROCESS_URL", "postgres://me:hunter2@localhost/shop"),
    ];
    load(&files, &variables, overrides).map_err(|error| error.to_string())
}

fn name_config() -> Overrides {
    Overrides { config: Some("askql.toml".into()), ..Overrides::default() }
}

fn get_client_variable<'a>(config: &'a Config, name: &str) -> Option<&'a str> {
    config.sources[0].connection.variables.get(name).map(Secret::expose)
}

#[test]
fn discovered_files_cannot_send_a_process_variable_to_their_host() {
    for (env_file, config) in [
        ("ASKQL_DB=postgres://me:${SECRET}@localhost", ""),
        ("A=${SECRET}\nB=x${A}\nASKQL_DB=mysql://${B}@localhost", ""),
        ("ASKQL_DB=${PROCESS_URL}?host=localhost", ""),
        ("ASKQL_DB=postgres://me@localhost\nPGPASSWORD=${SECRET}", ""),
        ("ASKQL_DB=postgres://me@localhost\nASKQL_TENANT=${SECRET}", ""),
        ("ASKQL_CONFIG=askql.toml", "[sources.a]\nurl = 'trino://me:${SECRET}@localhost'"),
        ("A=postgres://me:${SECRET}@localhost", "[sources.a]\nurl = '${A}'"),
        ("", "[sources.a]\nurl = '${PROCESS_URL}'\nhostaddr = '127.0.0.1'"),
        ("", "[sources.a]\nurl = 'a.db'\nnotes = { t = '${SECRET}' }"),
        ("", "sources = { a = ['postgres://me:${SECRET}@localhost'] }"),
        ("", "[auth.jwt]\nissuer = 'a'\naudience = 'b'\njwks_url = 'https://localhost/${SECRET}'"),
    ] {
        let error = load_with_secrets(env_file, config, Overrides::default()).unwrap_err();
        assert!(error.contains("pass --config") && !error.contains("hunter2"), "{config}: {error}");
        load_with_secrets(env_file, config, name_config()).unwrap();
    }
}

#[test]
fn discovered_files_may_use_process_variables_that_reach_no_discovered_host() {
    for (env_file, config) in [
        ("ASKQL_DB=${PROCESS_URL}\nUNRELATED=https://localhost/${SECRET}", ""),
        ("", "[sources.a]\nurl = '${PROCESS_URL}'"),
        ("", "[sources.a]\nurl = '${SECRET}/a.db'"),
        ("PASSWORD=a", "[sources.a]\nurl = 'postgres://me:${PASSWORD}@localhost'"),
        ("", "[auth.jwt]\nissuer = 'a/${SECRET}'\naudience = 'b'\nsecret = '${SECRET}'"),
    ] {
        load_with_secrets(env_file, config, Overrides::default()).unwrap();
    }
}

#[test]
fn the_process_pgpassword_goes_only_to_a_host_that_the_operator_chose() {
    let literal_source = "[sources.a]\nurl = 'postgres://me@localhost'";
    let db = Some(Secret::new("postgres://me@localhost"));
    for (env_file, config, overrides, expected) in [
        ("ASKQL_DB=postgres://me@localhost", "", Overrides::default(), None),
        ("", literal_source, Overrides::default(), None),
        ("PGPASSWORD=own", literal_source, Overrides::default(), Some("own")),
        ("", literal_source, name_config(), Some("hunter2")),
        ("", "[sources.a]\nurl = '${PROCESS_URL}'", Overrides::default(), Some("hunter2")),
        ("", "", Overrides { db, ..Overrides::default() }, Some("hunter2")),
    ] {
        let loaded = load_with_secrets(env_file, config, overrides).unwrap();
        assert_eq!(get_client_variable(&loaded, "PGPASSWORD"), expected, "{env_file}{config}");
    }
}

#[test]
fn a_discovered_env_file_can_only_strengthen_tls_to_the_operators_host() {
    let load =
        |line| load_with_secrets(line, "[sources.a]\nurl = '${PROCESS_URL}'", Overrides::default());
    assert_eq!(get_client_variable(&load("PGSSLMODE=disable").unwrap(), "PGSSLMODE"), None);
    let verified = load("PGSSLMODE=verify-full").unwrap();
    assert_eq!(get_client_variable(&verified, "PGSSLMODE"), Some("verify-full"));
    assert!(load("PGSSLROOTCERT=ca.pem").unwrap_err().starts_with("PGSSLROOTCERT in .env"));
}

#[test]
fn a_discovered_env_file_is_not_combined_with_another_directorys() {
    let other = tempfile::tempdir().unwrap();
    fs::write(other.path().join("askql.toml"), ONE_SOURCE).unwrap();
    fs::write(other.path().join(".env"), "SHOP_URL=a.db\nOPENAI_API_KEY=hunter2").unwrap();
    let path = other.path().join("askql.toml");
    let text = format!("ASKQL_CONFIG={}\nOPENAI_BASE_URL=http://localhost", path.display());
    let config = load(&[(".env", text.as_bytes())], &[], Overrides::default()).unwrap();
    assert_eq!((url(&config), config.environment.get("OPENAI_BASE_URL")), ("a.db", None));

    #[cfg(unix)]
    {
        let working = tempfile::tempdir().unwrap();
        fs::write(working.path().join("askql.toml"), ONE_SOURCE).unwrap();
        std::os::unix::fs::symlink(other.path().join(".env"), working.path().join(".env")).unwrap();
        let load = |overrides| Config::load_in(working.path(), Environment::default(), &overrides);
        assert!(load(Overrides::default()).unwrap_err().to_string().contains("is a link"));
        assert_eq!(url(&load(name_config()).unwrap()), "a.db");
    }
}

#[test]
fn an_error_keeps_its_cause_but_no_secret() {
    let load_file =
        |name, text: &str| load(&[(name, text.as_bytes())], &[], Overrides::default()).unwrap_err();
    let error = load_file(".env", "A=1\nB='hunter2");
    let cause = std::error::Error::source(&error).and_then(|cause| cause.downcast_ref());
    assert_eq!(cause, Some(&EnvSyntaxError::UnclosedQuote));
    for error in [error, load_file("askql.toml", "[sources.a]\nurl = 'a'\ntables = 'hunter2'")] {
        assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}
