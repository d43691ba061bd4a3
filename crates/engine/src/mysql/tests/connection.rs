use std::time::Duration;

use askql_testbed::{Certificates, Database, MariaDbServer, Relay};

use crate::testing::{OPTIONS, json, open, run, run_with};
use crate::{ConnectionSettings, Engine, EngineError, RunOptions};

async fn why_unavailable(engine: &Engine) -> String {
    match run(engine, "SELECT 1").await {
        Err(EngineError::Unavailable(why)) => why,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn sessions_that_died_while_idle_are_replaced_unnoticed() {
    let database = Database::mysql();
    let relay = Relay::to(&database.url());
    let engine = Engine::open(&ConnectionSettings::new(relay.url())).unwrap();
    tokio::join!(json(&engine, "SELECT sleep(0.1)"), json(&engine, "SELECT sleep(0.1)"));
    relay.cut();
    let session = json(&engine, "SELECT connection_id()").await;
    database.execute(&format!("KILL {}", session.trim_matches(['[', ']'])));
    assert_ne!(json(&engine, "SELECT connection_id()").await, session);
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn a_server_that_hangs_ends_in_a_timeout() {
    let database = Database::mysql();
    let relay = Relay::to(&database.url());
    let engine = open(&relay.url());
    json(&engine, "SELECT 1").await;
    relay.freeze();
    let options = RunOptions { timeout: Duration::from_millis(50), ..OPTIONS };
    for stage in ["during a query", "during a login"] {
        assert_eq!(
            run_with(&engine, "SELECT 1", &options).await,
            Err(EngineError::Timeout),
            "{stage}"
        );
    }
    relay.thaw();
    assert_eq!(json(&engine, "SELECT 1").await, "[[1]]");
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn a_server_is_used_once_it_is_up_whatever_its_settings() {
    let mut server = MariaDbServer::create();
    let url = format!("mysql://root@127.0.0.1:{}/mysql", server.port());
    let engine = open(&url);
    assert!(why_unavailable(&engine).await.contains("refused"));
    server.start(&[
        "--sql-mode=ORACLE,NO_BACKSLASH_ESCAPES,EMPTY_STRING_IS_NULL,ONLY_FULL_GROUP_BY",
        "--default-time-zone=+09:00",
        "--autocommit=0",
        "--character-set-server=latin1",
        "--skip-character-set-client-handshake",
    ]);
    let sql = r#"SELECT 'a\\', "b", '', char_length('😀'), @@sql_mode, @@time_zone, @@autocommit"#;
    assert_eq!(json(&engine, sql).await, r#"[["a\\","b","",1,"ONLY_FULL_GROUP_BY","+00:00",1]]"#);
    assert_eq!(engine.inspect().await.unwrap().is_encrypted, Some(false));
    assert!(why_unavailable(&open(&format!("{url}?sslmode=require"))).await.contains("offer TLS"));
    let by_socket = open(&format!("{url}?socket={}", server.socket().display()));
    assert_eq!(by_socket.inspect().await.unwrap().is_encrypted, None);
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn tls_checks_what_the_mode_asks_for() {
    let (mut server, ours, theirs) =
        (MariaDbServer::create(), Certificates::create(), Certificates::create());
    let (certificate, key) = (ours.certificate(), ours.key());
    server.start(&[
        &format!("--ssl-cert={}", certificate.display()),
        &format!("--ssl-key={}", key.display()),
    ]);
    server.execute("CREATE USER me@localhost IDENTIFIED BY 'hunter2'");
    let engine = |host: &str, options: &str| {
        let url = format!("mysql://me@{host}:{}?{options}", server.port());
        let password_command = Some(vec!["echo".into(), "hunter2".into()]);
        let hostaddr = Some([127, 0, 0, 1].into());
        let settings =
            ConnectionSettings { password_command, hostaddr, ..ConnectionSettings::new(url) };
        Engine::open(&settings).unwrap()
    };
    let trusting = |of: &Certificates| format!("sslrootcert={}", of.authority().display());
    let full = format!("sslmode=verify-full&{}", trusting(&ours));
    for (host, options, expected) in [
        ("localhost", "sslmode=disable", (false, false)),
        ("db.invalid", "", (true, false)),
        ("db.invalid", "ssl-mode=REQUIRED", (true, false)),
        ("localhost", &trusting(&ours), (true, true)),
        ("localhost", &full, (true, true)),
    ] {
        let seen = engine(host, options).inspect().await.unwrap();
        assert_eq!((seen.is_encrypted == Some(true), seen.is_verified), expected, "{options}");
    }
    for (host, options, expected) in [
        ("db.invalid", &*full, "not for the host name"),
        ("localhost", &trusting(&theirs), "trusted authority"),
        ("localhost", "sslmode=verify-full", "trusted authority"),
        ("localhost", "sslMode=VERIFY_IDENTITY", "trusted authority"),
        ("localhost", "ssl=true", "trusted authority"),
        ("localhost", "sslrootcert=missing.pem", "sslrootcert missing.pem"),
    ] {
        let why = why_unavailable(&engine(host, options)).await;
        assert!(why.contains(expected) && !why.contains("hunter2"), "{options}: {why}");
    }
}

#[test]
fn other_drivers_tls_options_are_refused_instead_of_ignored() {
    for option in [
        "useSSL=true",
        "verifyServerCertificate=true",
        "sslaccept=strict",
        "tls=true",
        "ssl_verify_identity=true",
        r#"ssl={"rejectUnauthorized":true}"#,
    ] {
        let settings = ConnectionSettings::new(format!("mysql://me@localhost/shop?{option}"));
        let error = Engine::open(&settings).err().unwrap().0;
        assert!(error.contains(option.split('=').next().unwrap()), "{error}");
    }
}
