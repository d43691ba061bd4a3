//! What `SHOW GRANTS` says that the account can do beyond reading. Unlike the tables of
//! `information_schema`, it includes what comes through roles.

use crate::inspection::write_power;

const WRITES: &[&str] = &["INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "ALTER"];

/// Privileges on the whole server.
const SERVER_POWERS: &[(&[&str], &str)] = &[
    (&["FILE"], "can read and write server files"),
    (&["SUPER", "SYSTEM_VARIABLES_ADMIN", "SHUTDOWN"], "can administer the server"),
    (&["CREATE USER"], "can create users"),
    (&["PROCESS"], "can see other sessions' queries"),
];

struct Grant<'a> {
    privileges: &'a str,
    /// `*.*`, `db.*` or `db.table`, in backticks.
    object: &'a str,
}

impl<'a> Grant<'a> {
    /// `None` for the grant of a role. What follows `TO` may hold a password's hash.
    fn parse(line: &'a str) -> Option<Self> {
        let (privileges, rest) = line.strip_prefix("GRANT ")?.split_once(" ON ")?;
        let (object, _) = rest.split_once(" TO ")?;
        Some(Self { privileges, object })
    }

    fn gives(&self, wanted: &[&str]) -> bool {
        // A privilege on some columns lists them in parentheses.
        let mut given = self.privileges.split([',', '(']).map(str::trim);
        given.any(|privilege| privilege == "ALL PRIVILEGES" || wanted.contains(&privilege))
    }
}

pub(super) fn powers<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let grants: Vec<_> = lines.filter_map(Grant::parse).collect();
    let writable: Vec<_> = (grants.iter().filter(|grant| grant.gives(WRITES)))
        .map(|grant| grant.object.replace(['`', '\\'], "").replace("*.*", "every database"))
        .collect();
    let on_server = |wanted| grants.iter().any(|it| it.object == "*.*" && it.gives(wanted));
    let server = SERVER_POWERS.iter().filter(|(wanted, _)| on_server(wanted));
    write_power(&writable).into_iter().chain(server.map(|(_, power)| power.to_string())).collect()
}
