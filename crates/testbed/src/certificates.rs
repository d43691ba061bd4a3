//! A throwaway certificate authority, and a server certificate from it.

use std::path::PathBuf;

use tempfile::TempDir;

use crate::program::{output_of, unprivileged};

/// PEM files that a test server can read. The certificate names `localhost`, and no address.
pub struct Certificates(TempDir);

impl Certificates {
    pub fn create() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let request = |name: &str, options: &str| {
            let command = format!(
                "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
                 -keyout {name}.key -out {name}.pem -subj /CN={name} {options}"
            );
            output_of(unprivileged("openssl", &folder).args(command.split_whitespace()), "");
        };
        request("authority", "");
        request(
            "server",
            "-CA authority.pem -CAkey authority.key \
             -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
        );
        Self(folder)
    }

    pub fn authority(&self) -> PathBuf {
        self.0.path().join("authority.pem")
    }

    pub fn certificate(&self) -> PathBuf {
        self.0.path().join("server.pem")
    }

    pub fn key(&self) -> PathBuf {
        self.0.path().join("server.key")
    }
}
