//! Tenants, row filters, functions and operators.

use askql_catalog::{Catalog, Column, Dialect, Principal, TypeKind, UserFunction};
use askql_guard::{Code, Guard};
use serde_json::json;

use crate::shop::{DIALECTS, Shop, catalog, tenant_policy, visible};

/// The condition on `orders` for `tenant` when its tenant column is `column`, or the rejection's code.
fn tenant_condition(dialect: Dialect, column: &Column, tenant: &str) -> String {
    let mut catalog = catalog(dialect);
    catalog.tables[2].columns[1] = column.clone();
    let shop = Shop {
        principal: Principal::local(Some(tenant.to_owned())),
        ..Shop::new(catalog, tenant_policy())
    };
    let sql = "SELECT 1 FROM orders o";
    if let Err(rejection) = shop.approve(sql) {
        return rejection.code.to_string();
    }
    let printed = shop.printed(sql);
    printed.split_once(" WHERE (").unwrap().1.rsplit_once(")) AS o").unwrap().0.to_owned()
}

#[test]
fn a_tenant_that_is_no_value_of_the_type_is_refused() {
    let integer = Column::new("tenant_id", "bigint", TypeKind::Integer);
    for dialect in DIALECTS {
        assert_eq!(tenant_condition(dialect, &integer, "-12"), "o.tenant_id = -12");
        for near in ["1abc", "01", "+1", " 1", "1.0", "", "1 OR 1=1", "99999999999999999999"] {
            assert_eq!(tenant_condition(dialect, &integer, near), "tenant_required", "{near}");
        }
    }
    let uuid = Column::new("tenant_id", "uuid", TypeKind::Uuid);
    let id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    assert_eq!(tenant_condition(Dialect::Postgres, &uuid, id), format!("o.tenant_id = '{id}'"));
    assert_eq!(tenant_condition(Dialect::Postgres, &uuid, "acme"), "tenant_required");
    let labelled = Column {
        enum_labels: vec!["acme".to_owned()],
        ..Column::new("tenant_id", "org", TypeKind::Enum)
    };
    assert_eq!(tenant_condition(Dialect::Postgres, &labelled, "acme"), "o.tenant_id = 'acme'");
    assert_eq!(tenant_condition(Dialect::Postgres, &labelled, "globex"), "tenant_required");
}

#[test]
fn a_call_with_no_tenant_is_refused() {
    for tenant in [None, Some("acme\0".to_owned())] {
        let shop = Shop { principal: Principal::local(tenant), ..Shop::of_acme(Dialect::Sqlite) };
        assert_eq!(shop.refusal("SELECT 1 FROM orders").code, Code::TenantRequired);
    }
}

fn filtered(filter: &str) -> serde_json::Value {
    json!({"tables": ["customers"], "hidden_columns": ["customers.tax_number"], "row_filters": {"customers": filter}})
}

#[test]
fn a_filter_reads_what_is_hidden_and_no_name_of_the_callers_captures_it() {
    let filter = "tax_number IS NOT NULL OR id IN (SELECT id FROM billing_secrets b WHERE b.id = customers.id AND api_key = :user)";
    let mut shop = Shop::new(catalog(Dialect::Postgres), filtered(filter));
    let sql = "WITH billing_secrets AS (SELECT 1 AS id) SELECT 1 FROM customers b, billing_secrets";
    assert_eq!(shop.refusal(sql).code, Code::TenantRequired);
    shop.principal.user = Some("o'neil".to_owned());
    let expected = "WHERE (b.tax_number IS NOT NULL OR b.id IN (SELECT b#p2.id AS id FROM public.billing_secrets AS b#p2 \
        WHERE b#p2.id = b.id AND (b#p2.api_key = 'o''neil')))) AS b";
    assert!(shop.printed(sql).contains(expected), "{}", shop.printed(sql));
    assert!(shop.printed("SELECT 1 FROM customers \"b#p2\"").contains("WHERE b#p2.id = b_p2#1.id"));
}

#[test]
fn a_filter_matches_its_tenant_exactly() {
    for filter in
        ["id = :tenant", ":tenant = id", "id IN (:tenant, 0)", ":tenant IN (id, referred_by)"]
    {
        let mut shop = Shop::new(catalog(Dialect::MariaDb), filtered(filter));
        shop.principal.tenant = Some("1abc".to_owned());
        let reason = shop.refusal("SELECT 1 FROM customers").reason;
        assert!(reason.contains("cannot match"), "{filter}");
    }
}

#[test]
fn a_mistake_in_a_filter_is_an_error_of_the_policy() {
    for (filter, problem) in [
        ("stauts = 'active'", "did you mean status?"),
        ("id IN (SELECT id FROM members)", "there is no table \"members\""),
        ("tenant_id = :org", "use :tenant or :user"),
        ("id = 1) OR (TRUE", "one condition"),
        ("id =", "expected an expression"),
    ] {
        let error = Guard::new(visible(catalog(Dialect::Postgres), filtered(filter)))
            .unwrap_err()
            .to_string();
        assert!(error.contains("public.customers") && error.contains(problem), "{error}");
    }
}

fn with_functions(dialect: Dialect, names: &[&str]) -> Catalog {
    let mut catalog = catalog(dialect);
    let own = |name: &&str| UserFunction {
        schema: catalog.search_path[0].clone(),
        name: (*name).to_owned(),
        is_of_extension: false,
    };
    catalog.functions = names.iter().map(own).collect();
    catalog
}

#[test]
fn a_users_function_runs_only_if_the_policy_lists_it() {
    let catalog =
        with_functions(Dialect::Postgres, &["fiscal_quarter", "leak", "upper", "substring"]);
    let shop = Shop::new(
        catalog,
        json!({"functions": ["public.fiscal_quarter", "pg_size_pretty", "version"]}),
    );
    let printed =
        shop.printed("SELECT fiscal_quarter(1), public.fiscal_quarter(2), upper('a'), substring('a', 1), version()");
    for call in [
        "public.fiscal_quarter(1)",
        "public.fiscal_quarter(2)",
        "pg_catalog.upper('a')",
        "pg_catalog.substring(",
        " version()",
    ] {
        assert!(printed.contains(call), "{printed}");
    }
    for sql in ["SELECT leak()", "SELECT public.upper('a')", "SELECT other.fiscal_quarter(1)"] {
        assert_eq!(shop.refusal(sql).code, Code::ForbiddenFunction, "{sql}");
    }
    let shop = Shop::new(with_functions(Dialect::Mysql, &["nvl"]), json!({}));
    assert_eq!(shop.refusal("SELECT nvl(1, 2)").code, Code::ForbiddenFunction);
}

#[test]
fn an_overloaded_operator_is_bound_to_the_built_in_one() {
    let catalog = Catalog { operators: vec!["+".to_owned()], ..catalog(Dialect::Postgres) };
    let printed = Shop::new(catalog.clone(), json!({})).printed("SELECT 1 + 2 * 3 AS n");
    assert_eq!(printed, "SELECT ((1) OPERATOR(pg_catalog.+) (2 * 3)) AS n LIMIT 101");
    let printed = Shop::new(catalog, json!({"functions": ["+"]})).printed("SELECT 1 + 2 AS n");
    assert_eq!(printed, "SELECT 1 + 2 AS n LIMIT 101");
}
