//! A SQLite file in a folder of its own.

use std::fmt::Write;

use rusqlite::Connection;
use tempfile::TempDir;

use crate::Fixture;

pub(crate) struct SqliteFile(TempDir);

impl SqliteFile {
    pub fn new() -> Self {
        let file = Self(tempfile::tempdir().unwrap());
        // SQLite writes nothing to a file until something in it changes.
        file.execute("PRAGMA user_version = 1");
        file
    }

    fn connect(&self) -> Connection {
        let connection = Connection::open(self.url()).unwrap();
        connection.pragma_update(None, "synchronous", "OFF").unwrap();
        connection
    }
}

impl Fixture for SqliteFile {
    fn url(&self) -> String {
        self.0.path().join("test.db").to_str().unwrap().to_owned()
    }

    fn execute(&self, script: &str) {
        self.connect().execute_batch(script).unwrap();
    }

    fn dump(&self) -> String {
        let connection = self.connect();
        let mut list =
            connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
        let tables = list.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap);
        let mut dump = String::new();
        for table in
            ["sqlite_schema", "pragma_user_version"].map(String::from).into_iter().chain(tables)
        {
            let sql = format!("SELECT * FROM \"{}\"", table.replace('"', "\"\""));
            let mut select = connection.prepare(&sql).unwrap();
            let width = select.column_count();
            let mut rows = select.query([]).unwrap();
            while let Some(row) = rows.next().unwrap() {
                let cells: Vec<_> = (0..width).map(|at| row.get_ref_unwrap(at)).collect();
                writeln!(dump, "{table}: {cells:?}").unwrap();
            }
        }
        dump
    }
}
