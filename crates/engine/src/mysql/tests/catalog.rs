use askql_catalog::{ForeignKey, TableKind, TableName, TypeKind};
use askql_testbed::{SHOP_SQL, unique_name};

use super::database_with;
use crate::testing::open;

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn tables_come_with_their_keys_comments_and_types() {
    let (_database, engine) = database_with(
        r"CREATE TABLE parent (a INT, b INT, PRIMARY KEY (b, a)) COMMENT 'Élan';
        CREATE TABLE child (
          x INT NOT NULL COMMENT 'first', y INT, state ENUM('it''s', 'a,b', 'c\\d'),
          name VARCHAR(9) COLLATE utf8mb4_bin, twice INT AS (x * 2) VIRTUAL, unseen INT INVISIBLE,
          UNIQUE (name, x), UNIQUE (unseen), FOREIGN KEY (y, x) REFERENCES parent (b, a));
        CREATE TABLE split (id INT) PARTITION BY HASH (id) PARTITIONS 3;
        CREATE VIEW seen AS SELECT a FROM parent;
        CREATE FUNCTION one() RETURNS INT DETERMINISTIC RETURN 1;",
    );
    let catalog = engine.read_catalog().await.unwrap();
    assert_eq!(catalog.search_path, [engine.label()]);
    assert_eq!(catalog.functions.iter().map(|it| &it.name).collect::<Vec<_>>(), ["one"]);
    assert!(engine.inspect().await.unwrap().version.starts_with(catalog.dialect.name()));
    let [child, parent, seen, split] = &catalog.tables[..] else { panic!("{:?}", catalog.tables) };
    assert_eq!((seen.kind, &seen.comment), (TableKind::View, &None));
    assert_eq!(split.kind, TableKind::Partitioned);
    assert_eq!(parent.comment.as_deref(), Some("Élan"));
    assert_eq!(parent.primary_key, ["b", "a"]);
    assert_eq!(child.unique_keys, [["name", "x"]]);
    let key = ForeignKey {
        columns: vec!["y".into(), "x".into()],
        parent: TableName::new(engine.label(), "parent"),
        parent_columns: vec!["b".into(), "a".into()],
    };
    assert_eq!(child.foreign_keys, [key]);
    let [x, y, state, name, twice] = &child.columns[..] else { panic!("{:?}", child.columns) };
    assert_eq!(
        (x.kind, x.nullable, x.comment.as_deref()),
        (TypeKind::Integer, false, Some("first"))
    );
    assert!(y.nullable && !y.is_computed && twice.is_computed);
    assert_eq!(state.enum_labels, ["it's", "a,b", r"c\d"]);
    assert!(name.compares_loosely && !x.compares_loosely);
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn an_account_sees_what_it_may_read_and_is_told_what_else_it_can_do() {
    let user = unique_name("user");
    let (database, as_root) = database_with(&format!(
        "{SHOP_SQL} CREATE USER {user}@'127.0.0.1' IDENTIFIED BY 'p@ss:w/#%';
        GRANT SELECT ON products TO {user}@'127.0.0.1';
        GRANT SELECT (id), UPDATE (note) ON orders TO {user}@'127.0.0.1';"
    ));
    let url = database.url_as(&format!("{user}:p%40ss%3Aw%2F%23%25"));
    for url in [&url, url.rsplit_once('/').unwrap().0] {
        let tables = open(url).read_catalog().await.unwrap().tables;
        let sizes: Vec<_> = tables.iter().map(|it| (&*it.name.name, it.columns.len())).collect();
        assert_eq!(sizes, [("orders", 1), ("products", 4)]);
    }
    let inspection = open(&url).inspect().await.unwrap();
    assert_eq!(inspection.powers, [format!("can write to {}.orders", as_root.label())]);
    assert_eq!(inspection.role, Some(format!("{user}@127.0.0.1")));
    let powers = as_root.inspect().await.unwrap().powers;
    assert_eq!(powers[..2], ["can write to every database", "can read and write server files"]);
    database.execute(&format!("DROP USER {user}@'127.0.0.1'"));
}
