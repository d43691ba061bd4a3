//! Facts about a connection that decide whether it is safe to serve.

/// The server, the link to it, and what the role could do.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Inspection {
    /// The engine and its version, as in "PostgreSQL 15.8".
    pub version: String,
    pub role: Option<String>,
    /// `None` where no network is involved: a file, or a Unix socket.
    pub is_encrypted: Option<bool>,
    /// The server's certificate was checked against a trusted authority.
    pub is_verified: bool,
    /// The database is on this machine.
    pub is_loopback: bool,
    /// What the role can do beyond reading, as in "can write to orders".
    pub powers: Vec<String>,
}

/// "can write to a, b, c and 4 more", or nothing if `tables` is empty.
pub(crate) fn write_power(tables: &[String]) -> Option<String> {
    const NAMED: usize = 3;
    match tables.len() {
        0 => None,
        1..=NAMED => Some(format!("can write to {}", tables.join(", "))),
        all => {
            Some(format!("can write to {} and {} more", tables[..NAMED].join(", "), all - NAMED))
        }
    }
}
