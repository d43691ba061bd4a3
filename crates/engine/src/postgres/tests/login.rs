use std::fs;

use askql_catalog::Secret;
use askql_testbed::PostgresServer;

use crate::testing::{json, run};
use crate::{ConnectionSettings, Engine, Inspection};

const PASSWORD: &str = "p@ss:w/#%";

/// A server with one role for each way to log in, and certificates of every kind in its folder.
fn server() -> PostgresServer {
    let server = PostgresServer::create();
    let script = "
        key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
        own() { openssl req -x509 $key -subj /CN=$2 -keyout $1.key -out $1.crt; }
        signed() {
            openssl req $key -subj /CN=$2 -keyout $1.key |
                openssl x509 -req -CA ca.crt -CAkey ca.key -set_serial 2 -out $1.crt $3
        }
        echo subjectAltName=DNS:db.test > names
        own ca authority; own other stranger; own lone db.test
        signed server elsewhere.test '-sha384 -extfile names'
        signed bare db.test
        signed client by_certificate '-extfile names'
        chmod 600 *.key";
    server.run("sh", &["-ec", script]);
    let methods = "local all all trust
        host all postgres all trust
        host all by_scram all scram-sha-256
        host all by_md5 all md5
        host all by_cleartext all password
        host all by_certificate all reject";
    fs::write(server.folder().join("pg_hba.conf"), methods).unwrap();
    server
}

fn settings(server: &PostgresServer, login: &str, host: &str, options: &str) -> ConnectionSettings {
    let url = format!("postgres://{login}@{host}:{}/postgres?{options}", server.port());
    ConnectionSettings {
        folder: server.folder().into(),
        hostaddr: Some([127, 0, 0, 1].into()),
        ..ConnectionSettings::new(url)
    }
}

async fn inspect(settings: ConnectionSettings) -> Result<Inspection, String> {
    Engine::open(&settings).unwrap().inspect().await.map_err(|error| error.to_string())
}

fn create_roles(server: &PostgresServer) {
    server.execute(&format!(
        "CREATE USER by_scram PASSWORD '{PASSWORD}'; CREATE USER by_cleartext PASSWORD '{PASSWORD}';
         CREATE USER by_certificate;
         SET password_encryption = md5; CREATE USER by_md5 PASSWORD '{PASSWORD}'"
    ));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn every_kind_of_password_logs_in_and_none_is_shown() {
    let server = server();
    server.start(&[]);
    create_roles(&server);
    let as_role = |login: &str, options| inspect(settings(&server, login, "db.test", options));
    for role in ["by_scram", "by_md5", "by_cleartext"] {
        assert_eq!(as_role(&format!("{role}:{PASSWORD}"), "").await.unwrap().role.unwrap(), role);
        let error = as_role(&format!("{role}:hunter2"), "").await.unwrap_err();
        assert!(error.contains("authentication failed") && !error.contains("hunter2"), "{error}");
    }
    assert!(as_role("by_scram", "").await.unwrap_err().contains("asks for a password"));
    assert!(
        as_role("postgres", "sslmode=require").await.unwrap_err().contains("does not offer TLS")
    );
    let unbound = as_role("postgres", "channel_binding=require").await.unwrap_err();
    assert!(unbound.contains("needs SCRAM over TLS"), "{unbound}");

    let by_socket = format!("host={}", server.folder().display());
    let by_socket =
        ConnectionSettings { hostaddr: None, ..settings(&server, "by_md5", "", &by_socket) };
    assert_eq!(inspect(by_socket).await.unwrap().is_encrypted, None);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn the_password_command_runs_for_each_new_connection() {
    let server = server();
    server.start(&[]);
    create_roles(&server);
    let password_command = Some(vec!["cat".into(), "token".into()]);
    let settings =
        ConnectionSettings { password_command, ..settings(&server, "by_scram", "h", "") };
    let engine = Engine::open(&settings).unwrap();
    for token in ["first", "second"] {
        fs::write(server.folder().join("token"), format!("{token}\n")).unwrap();
        server.execute(&format!("ALTER USER by_scram PASSWORD '{token}'"));
        assert_eq!(json(&engine, "SELECT 1").await, "[[1]]");
        run(&engine, "SELECT pg_terminate_backend(pg_backend_pid())").await.unwrap_err();
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn each_tls_mode_checks_what_it_promises() {
    let server = server();
    let methods = server.folder().join("pg_hba.conf");
    let by_certificate = "hostssl all by_certificate all cert\n";
    fs::write(&methods, by_certificate.to_owned() + &fs::read_to_string(&methods).unwrap())
        .unwrap();
    server.start(&["ssl=on", "ssl_ca_file=ca.crt"]);
    create_roles(&server);
    let (plain, encrypted, verified) = (Ok((false, false)), Ok((true, false)), Ok((true, true)));
    let scram = &format!("by_scram:{PASSWORD}")[..];
    for (login, host, options, expected) in [
        ("postgres", "db.test", "sslmode=disable", plain),
        ("postgres", "db.test", "", encrypted),
        (scram, "db.test", "sslmode=require&channel_binding=require", encrypted),
        (scram, "db.test", "channel_binding=disable", encrypted),
        ("postgres", "db.test", "sslmode=verify-full&sslrootcert=ca.crt", verified),
        ("postgres", "wrong.test", "sslmode=verify-ca&sslrootcert=ca.crt", verified),
        ("by_certificate", "db.test", "sslcert=client.crt&sslkey=client.key", encrypted),
        ("by_certificate", "db.test", "", Err("client certificate")),
        ("postgres", "wrong.test", "sslmode=verify-full&sslrootcert=ca.crt", Err("host name")),
        ("postgres", "elsewhere.test", "sslmode=verify-full&sslrootcert=ca.crt", Err("host name")),
        ("postgres", "db.test", "sslmode=verify-full&sslrootcert=other.crt", Err("authority")),
        ("postgres", "db.test", "sslmode=require&sslrootcert=other.crt", Err("authority")),
        ("postgres", "db.test", "sslmode=verify-full", Err("authority")),
        ("postgres", "db.test", "ssl=true", Err("authority")),
        ("postgres", "db.test", "ssl=true&sslrootcert=ca.crt", verified),
        ("postgres", "wrong.test", "ssl=true&sslrootcert=ca.crt", Err("host name")),
        ("postgres", "db.test", "ssl=true&sslmode=require", encrypted),
        ("postgres", "db.test", "sslrootcert=gone.crt", Err("cannot use sslrootcert")),
    ] {
        match (inspect(settings(&server, login, host, options)).await, expected) {
            (Ok(found), Ok(link))
                if (found.is_encrypted == Some(true), found.is_verified) == link => {}
            (Err(error), Err(cause)) if error.contains(cause) => {}
            (found, _) => panic!("{login} at {host} with {options}: {found:?}"),
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn home_made_certificates_work_as_they_do_in_psql() {
    let server = server();
    let at = |host, options| inspect(settings(&server, "postgres", host, options));
    // Its own authority, with the host only in its common name.
    server.start(&["ssl=on", "ssl_cert_file=lone.crt", "ssl_key_file=lone.key"]);
    let pinned = "sslmode=verify-full&sslrootcert=lone.crt";
    assert!(at("db.test", pinned).await.unwrap().is_verified);
    assert!(at("wrong.test", pinned).await.unwrap_err().contains("host name"));
    assert!(at("db.test", "sslrootcert=ca.crt").await.unwrap_err().contains("authority"));
    server.stop();

    // Without extensions, OpenSSL before 3.2 signs a certificate of version 1.
    let old = "ssl_max_protocol_version=TLSv1.2";
    server.start(&["ssl=on", "ssl_cert_file=bare.crt", "ssl_key_file=bare.key", old]);
    assert_eq!(at("db.test", "sslmode=require").await.unwrap().is_encrypted, Some(true));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn libpq_tls_variables_are_applied_or_refused() {
    let server = server();
    server.start(&["ssl=on", "ssl_max_protocol_version=TLSv1.2"]);
    let (plain, encrypted, verified) = (Ok((false, false)), Ok((true, false)), Ok((true, true)));
    let verify_full = "PGSSLMODE=verify-full PGSSLROOTCERT=./ca.crt";
    for (variables, host, options, expected) in [
        ("PGSSLMODE=verify-full", "db.test", "", Err("authority")),
        (verify_full, "db.test", "", verified),
        (verify_full, "wrong.test", "", Err("host name")),
        (verify_full, "db.test", "sslrootcert=other.crt", Err("authority")),
        ("PGSSLMODE=verify-full", "db.test", "sslmode=require", encrypted),
        ("PGSSLMODE=disable", "db.test", "", plain),
        ("PGSSLMODE=disable", "db.test", "sslrootcert=ca.crt", verified),
        ("PGSSLMODE=verify", "db.test", "", Err("PGSSLMODE must be one of")),
        ("PGSSLROOTCERT=./other.crt", "db.test", "sslmode=require", Err("authority")),
        ("PGSSLROOTCERT=./other.crt", "db.test", "", encrypted),
        ("PGSSLROOTCERT=system", "db.test", "", Err("authority")),
        ("PGREQUIRESSL=1 PGSSLROOTCERT=./ca.crt", "db.test", "", verified),
        ("PGSSLCERT=./gone.crt PGSSLKEY=./client.key", "db.test", "", Err("cannot use sslcert")),
        ("PGSSLMINPROTOCOLVERSION=TLSv1.3", "db.test", "", Err("TLS failed")),
        ("PGCHANNELBINDING=require", "db.test", "", Err("needs SCRAM")),
        ("PGSSLCRL=./a.crl", "db.test", "sslrootcert=ca.crt", Err("PGSSLCRL requests")),
        ("PGGSSENCMODE=require", "db.test", "", Err("PGGSSENCMODE requests")),
        ("PGGSSENCMODE=disable", "db.test", "", encrypted),
        ("", "db.test", "ssl=true&sslmode=prefer", Err("remove one")),
    ] {
        let assignments = variables.replace("./", &format!("{}/", server.folder().display()));
        let pairs = assignments.split(' ').filter_map(|assignment| assignment.split_once('='));
        let settings = ConnectionSettings {
            variables: pairs.map(|(name, value)| (name.into(), Secret::new(value))).collect(),
            ..settings(&server, "postgres", host, options)
        };
        let actual = match Engine::open(&settings) {
            Ok(_) => inspect(settings).await,
            Err(error) => Err(error.0),
        };
        match (actual, expected) {
            (Ok(found), Ok(link))
                if (found.is_encrypted == Some(true), found.is_verified) == link => {}
            (Err(error), Err(cause)) if error.contains(cause) => {}
            (actual, _) => panic!("{variables} at {host} with {options}: {actual:?}"),
        }
    }
}
