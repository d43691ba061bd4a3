use crate::*;

fn table(name: &str, columns: &[&str]) -> Table {
    let (schema, name) = name.split_once('.').unwrap_or(("public", name));
    let columns = columns.iter().map(|name| Column::new(*name, "text", TypeKind::Text)).collect();
    let (name, primary_key) = (TableName::new(schema, name), vec!["id".into()]);
    Table { name, columns, primary_key, row_estimate: Some(9), ..Table::default() }
}

fn shop() -> Catalog {
    let key = |column: &str, parent: &str| ForeignKey {
        columns: vec![column.into()],
        parent: TableName::new("public", parent),
        parent_columns: vec!["id".into()],
    };
    let parents = vec![TableName::new("public", "orders")];
    let tables = vec![
        table("orders", &["id", "tenant_id", "card", "email"]),
        Table {
            kind: TableKind::Partition,
            parents,
            ..table("orders_2025", &["email", "card", "id", "tenant_id"])
        },
        Table {
            foreign_keys: vec![key("order_id", "orders")],
            ..table("items", &["id", "order_id"])
        },
        Table {
            foreign_keys: vec![key("a", "orders"), key("b", "orders")],
            ..table("swaps", &["id", "a", "b"])
        },
        table("products", &["id"]),
        table("archive.orders", &["id", "tenant_id", "card"]),
        Table { kind: TableKind::View, ..table("all_orders", &["id", "tenant_id"]) },
        Table { is_platform: true, ..table("auth.users", &["id"]) },
    ];
    Catalog { tables, ..Catalog::new(Dialect::Postgres, "public") }
}

fn apply(policy: &str) -> Result<VisibleCatalog, PolicyError> {
    VisibleCatalog::new(shop(), &toml::from_str(policy).unwrap())
}

fn served(policy: &str) -> Vec<String> {
    let visible = apply(policy).unwrap();
    visible.listed().map(|table| visible.sql_name(table.id)).collect()
}

const FILTER: &str = "[tenancy]\nmode = 'filter'\ncolumn = 'tenant_id'\n";

#[test]
fn a_platforms_tables_are_served_only_when_named() {
    assert_eq!(
        served(""),
        ["orders", "items", "swaps", "products", "archive.orders", "all_orders"]
    );
    assert!(!served("tables = ['*']").contains(&"auth.users".to_owned()));
    assert_eq!(served("tables = ['auth.*']"), ["auth.users"]);
}

#[test]
fn a_bare_name_grants_one_table_but_restricts_its_namesakes() {
    assert_eq!(served("tables = ['ORDERS']"), ["orders"]);
    let visible = apply("hidden_columns = ['orders.card']").unwrap();
    assert!(visible.find(&["archive", "orders"]).unwrap().has_hidden_columns);
}

#[test]
fn a_view_beside_a_restriction_must_be_named_exactly() {
    assert!(!served("hidden_columns = ['orders.card']").contains(&"all_orders".to_owned()));
    assert_eq!(served("tables = ['all_*', 'products']"), ["products"]);
    assert_eq!(served("tables = ['all_orders']"), ["all_orders"]);
}

#[test]
fn a_partition_takes_its_parents_policy() {
    let policy = "tables = ['orders']\nhidden_columns = ['orders.card']\n\
                  masked_columns = { 'orders.email' = 'redact' }\nrow_filters = { orders = 'id > 0' }";
    let visible = apply(policy).unwrap();
    let partition = visible.find(&["orders_2025"]).unwrap();
    let columns: Vec<_> =
        partition.columns.iter().map(|column| (column.name.as_str(), column.mask)).collect();
    assert_eq!(columns, [("email", Some(Mask::Redact)), ("id", None), ("tenant_id", None)]);
    assert_eq!((partition.restrictions.len(), partition.row_estimate), (1, None));
}

#[test]
fn under_tenancy_a_table_needs_an_owner() {
    assert_eq!(served(FILTER), ["orders", "archive.orders"]);
    let owned = format!(
        "{FILTER}shared = ['products']\nthrough = {{ items = 'orders', 'swaps.b' = 'orders' }}"
    );
    assert_eq!(served(&owned), ["orders", "items", "swaps", "products", "archive.orders"]);
    for (filter, is_served) in [
        ("id = :tenant", true),
        ("id <> ':tenant'", false),
        ("id = :tenant_x", false),
        ("id::tenant IS NULL -- :tenant", false),
    ] {
        let policy = format!("row_filters = {{ products = \"{filter}\" }}\n{FILTER}");
        assert_eq!(served(&policy).contains(&"products".to_owned()), is_served, "{filter}");
    }
}

#[test]
fn keys_through_hidden_things_are_not_shown() {
    let links = |policy| apply(policy).unwrap().find(&["items"]).unwrap().links.len();
    assert_eq!(
        (links(""), links("tables = ['items']"), links("hidden_columns = ['orders.id']")),
        (1, 0, 0)
    );
}

#[test]
fn a_rule_that_cannot_be_applied_is_reported_with_its_cause() {
    for (policy, cause) in [
        ("tables = ['ordrs']".to_owned(), "did you mean \"orders\""),
        ("hidden_columns = ['orders.crad']".to_owned(), "did you mean \"card\""),
        ("hidden_columns = ['card']".to_owned(), "table.column"),
        ("masked_columns = { 'nothing.email' = 'redact' }".to_owned(), "matches no table"),
        ("row_filters = { order = 'true' }".to_owned(), "row_filters"),
        ("notes = { 'orders.state' = 'x' }".to_owned(), "matches no column"),
        ("functions = ['public.nothing']".to_owned(), "matches no function"),
        (FILTER.replace("tenant_id", "tenantid"), "did you mean \"tenant_id\""),
        (format!("{FILTER}through = {{ swaps = 'orders' }}"), "several keys"),
        (format!("{FILTER}through = {{ products = 'orders' }}"), "no key"),
        (
            format!("{FILTER}shared = ['orders']\nthrough = {{ items = 'orders' }}"),
            "belongs to no tenant",
        ),
        (
            format!(
                "foreign_keys = {{ 'orders.card' = 'items.id' }}\n{FILTER}through = {{ items = 'orders', orders = 'items' }}"
            ),
            "its own ancestor",
        ),
    ] {
        let error = apply(&policy).map_or_else(|it| it, |it| it.findings()[0].clone()).to_string();
        assert!(error.contains(cause), "{policy}: {error}");
    }
}

#[test]
fn row_security_must_cover_the_role_and_the_table() {
    let policy = toml::from_str("[tenancy]\nmode = 'rls'").unwrap();
    let mut catalog = shop();
    catalog.tables[0].row_security = RowSecurity::Applies;
    catalog.tables[2].row_security = RowSecurity::Bypassed("the role owns it");
    let visible = VisibleCatalog::new(catalog.clone(), &policy).unwrap();
    assert_eq!(
        visible.tables().iter().map(|table| &table.name.name).collect::<Vec<_>>(),
        ["orders"]
    );
    assert_eq!(visible.tables()[0].row_estimate, None);
    catalog.bypasses_row_security = true;
    assert!(VisibleCatalog::new(catalog, &policy).is_err());
}

fn names_served(catalog: Catalog, policy: &str) -> Vec<String> {
    let visible = VisibleCatalog::new(catalog, &toml::from_str(policy).unwrap()).unwrap();
    visible.tables().iter().map(|table| table.name.name.clone()).collect()
}

fn family(tables: Vec<Table>) -> Catalog {
    let mut catalog = Catalog { tables, ..Catalog::new(Dialect::Postgres, "public") };
    for at in 1..catalog.tables.len() {
        catalog.tables[at].parents = vec![catalog.tables[at - 1].name.clone()];
    }
    catalog
}

#[test]
fn a_parent_is_not_a_way_round_its_childs_rules() {
    let tables = [("a", &["id", "x"][..]), ("b", &["id", "x"]), ("c", &["id", "x", "y"])];
    for (policy, expected) in [
        ("hidden_columns = ['c.x']", &["c"][..]),
        ("masked_columns = { 'b.x' = 'redact' }\nvisible_columns = ['a.x']", &["b", "c"]),
        ("row_filters = { c = 'id > 0' }", &["c"]),
        ("hidden_columns = ['c.y', 'a.x']", &["a", "b", "c"]),
        ("row_filters = { '*' = 'id > 0' }", &["a", "b", "c"]),
    ] {
        let catalog = family(tables.map(|(name, columns)| table(name, columns)).into());
        assert_eq!(names_served(catalog, policy), expected, "{policy}");
    }
}

#[test]
fn sharing_a_parent_does_not_share_a_child_that_has_tenants() {
    let plain = family(vec![table("a", &["id"]), table("b", &["id", "tenant_id"])]);
    let mut secured = plain.clone();
    secured.tables[1].row_security = RowSecurity::Applies;
    assert_eq!(names_served(secured, "tenancy = { mode = 'rls', shared = ['a'] }"), ["b"]);
    assert_eq!(names_served(plain.clone(), &format!("{FILTER}shared = ['a', 'b']")), ["a", "b"]);

    let policy = toml::from_str(&format!("{FILTER}shared = ['a']")).unwrap();
    let visible = VisibleCatalog::new(plain, &policy).unwrap();
    assert!(visible.find(&["a"]).is_none());
    assert!(matches!(visible.find(&["b"]).unwrap().restrictions[..], [Restriction::Tenant(_)]));
}

#[test]
fn an_enum_is_hidden_with_the_last_column_that_has_it() {
    let mut catalog = shop();
    catalog.types = vec![("public".into(), "Brand".into()), ("public".into(), "unused".into())];
    catalog.type_labels.insert(catalog.types[0].clone(), vec!["visa".into()]);
    for (table, column) in [(0, 2), (2, 1)] {
        let column = &mut catalog.tables[table].columns[column];
        (column.type_name, column.enum_labels) = ("\"Brand\"[]".into(), vec!["visa".into()]);
    }
    let count = |policy| {
        let policy = toml::from_str(policy).unwrap();
        VisibleCatalog::new(catalog.clone(), &policy).unwrap().types().len()
    };
    assert_eq!((count(""), count("tables = ['items']"), count("tables = ['products']")), (2, 2, 1));
}

#[test]
fn a_wildcard_does_not_share_a_table_that_has_tenants() {
    let policy = format!("{FILTER}shared = ['*']\nthrough = {{ items = 'orders' }}");
    let visible = apply(&policy).unwrap();
    let count_restrictions = |name| visible.find(&[name]).unwrap().restrictions.len();
    assert_eq!(["orders", "items", "products"].map(count_restrictions), [1, 1, 0]);
    assert!(visible.find(&["swaps"]).is_none(), "its keys lead to a tenant's rows");
}

#[test]
fn quoted_parts_of_a_name_are_literal() {
    let columns = ["q\"x", "qx", "user.ssn", "a*", "ab"];
    let tables = vec![table("t", &columns), table("public.t.x", &["id", "qx"])];
    let catalog = Catalog { tables, ..Catalog::new(Dialect::Postgres, "public") };
    let policy = r#"hidden_columns = ['T."q""x"', 't."user.ssn"', 't."a*"', 'public."t.x".Q?']"#;
    let visible = VisibleCatalog::new(catalog, &toml::from_str(policy).unwrap()).unwrap();
    let columns = visible.tables().iter().flat_map(|table| &table.columns);
    assert_eq!(columns.map(|column| &column.name).collect::<Vec<_>>(), ["qx", "ab", "id"]);
}

#[test]
fn a_column_that_references_another_kind_of_parent_is_not_the_tenant_column() {
    let child = |name, parent| Table {
        foreign_keys: vec![ForeignKey {
            columns: vec!["account_id".into()],
            parent: TableName::new("public", parent),
            parent_columns: vec!["id".into()],
        }],
        ..table(name, &["id", "account_id"])
    };
    let tables = vec![
        table("accounts", &["id"]),
        child("ledger_accounts", "accounts"),
        child("entries", "ledger_accounts"),
        child("budgets", "ledger_accounts"),
    ];
    let catalog = Catalog { tables, ..Catalog::new(Dialect::Postgres, "public") };
    let policy = "tenancy = { mode = 'filter', column = 'account_id', through = { entries = 'ledger_accounts' } }";
    assert_eq!(names_served(catalog.clone(), policy), ["ledger_accounts", "entries"]);
    let visible = VisibleCatalog::new(catalog, &toml::from_str(policy).unwrap()).unwrap();
    assert!(matches!(visible.tables()[1].restrictions[..], [Restriction::Through { .. }]));
}

#[test]
fn a_foreign_key_entry_asserts_uniqueness_only_where_no_key_can_be_declared() {
    let policy = format!(
        "foreign_keys = {{ 'items.card' = 'orders.card' }}\n{FILTER}through = {{ items = 'orders' }}"
    );
    let tables = vec![table("orders", &["tenant_id", "card"]), table("items", &["card"])];
    for (dialect, expected_key_count) in [(Dialect::Trino, 1), (Dialect::Postgres, 0)] {
        let catalog = Catalog { tables: tables.clone(), ..Catalog::new(dialect, "public") };
        let visible = VisibleCatalog::new(catalog, &toml::from_str(&policy).unwrap()).unwrap();
        assert_eq!(visible.asserted_keys().len(), expected_key_count);
        assert_eq!(visible.tables().len(), 1 + expected_key_count);
    }
}

#[test]
fn a_session_key_is_a_credential_unless_another_table_refers_to_it() {
    let count_columns = |event_columns: &[&str]| {
        let tables = vec![table("sessions", &["id", "tenant_id"]), table("events", event_columns)];
        let catalog = Catalog { tables, ..Catalog::new(Dialect::Postgres, "public") };
        let visible = VisibleCatalog::new(catalog, &toml::from_str(FILTER).unwrap()).unwrap();
        visible.tables()[0].columns.len()
    };
    assert_eq!((count_columns(&["id"]), count_columns(&["id", "session_id"])), (1, 2));
}
