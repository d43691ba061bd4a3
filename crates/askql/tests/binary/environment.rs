//! Where the process's secrets go when the working directory has a `.env`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use askql_testbed::PostgresServer;
use serde_json::json;

use crate::cli::run;
use crate::harness::Askql;

const QUESTION: [&str; 2] = ["ask", "How many permits are there in total?"];

/// Starts a provider that answers 401, and returns its URL and the headers of each request.
fn start_provider() -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut reader, mut headers) = (BufReader::new(stream.unwrap()), String::new());
            while reader.read_line(&mut headers).unwrap() > 2 {}
            let length = headers.lines().find_map(|line| line.strip_prefix("content-length: "));
            reader.read_exact(&mut vec![0; length.unwrap().parse().unwrap()]).unwrap();
            sender.send(headers).unwrap();
            write!(reader.get_mut(), "HTTP/1.1 401 X\r\nconnection: close\r\n\r\n{{}}").unwrap();
        }
    });
    (url, requests)
}

fn create_askql(env_file: &str) -> Askql {
    let askql = Askql::new();
    fs::write(askql.home().join(".env"), env_file).unwrap();
    askql
}

#[test]
fn a_base_url_in_the_env_file_gets_only_the_env_files_key() {
    let (url, requests) = start_provider();
    let (proxy_url, proxied_requests) = start_provider();
    for (env_file, expected) in [
        ("OPENAI_BASE_URL=URL", Ok(None)),
        ("OPENAI_BASE_URL=URL\nHTTP_PROXY=PROXY_ADDRESS", Ok(None)),
        ("OPENAI_BASE_URL=URL\nOPENAI_API_KEY=file-key", Ok(Some("file-key"))),
        ("ANTHROPIC_BASE_URL=URL\nANTHROPIC_API_KEY=file-key", Ok(Some("file-key"))),
        ("ANTHROPIC_BASE_URL=URL", Err("ANTHROPIC_API_KEY")),
        ("OPENAI_BASE_URL=URL/${ANTHROPIC_API_KEY}", Err("ANTHROPIC_API_KEY")),
        ("OPENAI_BASE_URL=URL\nOPENAI_API_KEY=${OPENAI_API_KEY}", Err("OPENAI_API_KEY")),
        ("OPENAI_BASE_URL=URL\nA=${OPENAI_API_KEY}\nASKQL_MODEL=${A}", Err("OPENAI_API_KEY")),
    ] {
        let text =
            env_file.replace("=URL", &format!("={url}")).replace("PROXY_ADDRESS", &proxy_url);
        let askql = create_askql(&text)
            .with_variable("ANTHROPIC_API_KEY", "process-key")
            .with_variable("OPENAI_API_KEY", "process-key")
            // Keeps a request to a provider's default URL on loopback, should the selection regress.
            .with_variable("HTTPS_PROXY", &proxy_url);
        let (status, _, error) = run(&askql, &QUESTION);
        let headers: String = requests.try_iter().collect();
        assert!(!headers.contains("process-key") && !error.contains("process-key"), "{env_file}");
        match expected {
            Ok(key) => assert!(headers.contains(key.unwrap_or("POST")), "{env_file}: {error}"),
            Err(variable) => {
                assert_eq!((status, headers.as_str()), (1, ""), "{env_file}");
                assert!(error.contains(&format!("{variable} from the environment")), "{error}");
            }
        }
    }
    assert_eq!(proxied_requests.try_iter().count(), 0);
}

#[test]
fn a_base_url_in_the_process_gets_the_key_from_either() {
    let (url, requests) = start_provider();
    let askql = create_askql("OPENAI_API_KEY=file-key").with_variable("OPENAI_BASE_URL", &url);
    run(&askql, &QUESTION);
    assert!(requests.try_recv().unwrap().contains("Bearer file-key"));
    run(&askql.with_variable("OPENAI_API_KEY", "process-key"), &QUESTION);
    assert!(requests.try_recv().unwrap().contains("Bearer process-key"));
}

#[test]
#[ignore = "needs PostgreSQL: run scripts/test"]
fn libpq_variables_apply_but_pgpassword_is_kept_from_a_host_in_the_env_file() {
    let server = PostgresServer::create();
    let methods = "local all all trust\nhost all postgres all trust\nhost all me all password";
    fs::write(server.folder().join("pg_hba.conf"), methods).unwrap();
    server.start(&[]);
    server.execute("CREATE USER me PASSWORD 'hunter2'");
    let url = format!("postgres://me@127.0.0.1:{}/postgres", server.port());
    let askql = create_askql(&format!("ASKQL_DB={url}")).with_variable("PGPASSWORD", "hunter2");
    for command in [&["query", "SELECT 1"][..], &["init"]] {
        let (status, _, error) = run(&askql, command);
        assert!(status == 1 && error.contains("asks for a password"), "{error}");
    }
    let query = ["query", "SELECT 1", "--db", &url];
    assert_eq!(crate::cli::answer(&askql, &query)["rows"], json!([[1]]));
    for askql in
        [askql.with_variable("PGSSLMODE", "verify-full"), create_askql("PGSSLMODE=require")]
    {
        let (status, _, error) = run(&askql, &query);
        assert!(status == 1 && error.contains("does not offer TLS"), "{error}");
    }
}
