//! Random schemas, each under a written policy and under the one that `init` drafts.
//!
//! `ASKQL_TEST_SCHEMAS` sets how many run, and `ASKQL_TEST_SEED` the first one's seed.

use askql_service::Code;
use askql_service::pipeline::run_query;
use askql_testbed::Database;
use serde_json::json;

use super::schema_generator::{Schema, Table, generate_schema};
use super::{On, get_setting};
use crate::harness::{PLAIN, serve, tenant};
use crate::init::{draft_config, uncomment_rules};

on_engine!(sqlite, Sqlite, cfg(test), no_tenant_sees_another_tenants_row);
on_engine!(
    postgres,
    Postgres,
    ignore = "needs PostgreSQL: run scripts/test",
    no_tenant_sees_another_tenants_row
);
on_engine!(
    mysql,
    Mysql,
    ignore = "needs MariaDB: run scripts/test",
    no_tenant_sees_another_tenants_row
);

type TablePredicate = fn(&Table) -> bool;

/// Each table counts once for each tenant.
#[derive(Debug, Default)]
struct Tally {
    /// With exactly the tenant's rows.
    served: u64,
    /// Where the generator allows that.
    hidden: u64,
    leaks: u64,
    /// Missing rows, an error, or a table that is hidden although it must be served.
    other_faults: u64,
}

async fn no_tenant_sees_another_tenants_row(on: On) {
    let first_seed = get_setting("ASKQL_TEST_SEED", 0);
    let count = get_setting("ASKQL_TEST_SCHEMAS", if on == On::Sqlite { 40 } else { 12 });
    let (mut written, mut drafted) = (Tally::default(), Tally::default());
    for seed in first_seed..first_seed + count {
        let schema = generate_schema(seed, on);
        let database = on.database(&schema.to_sql());
        let written_config = format!("{PLAIN}{}", schema.to_policy());
        let drafted_config = uncomment_rules(&draft_config(&database).await.0);
        let runs: [(_, TablePredicate, _); 2] = [
            (written_config, |table| table.must_be_served, &mut written),
            (drafted_config, |table| table.must_be_drafted, &mut drafted),
        ];
        for (config, must_be_served, tally) in runs {
            let faults = find_faults(&schema, &database, &config, must_be_served, tally).await;
            if !faults.is_empty() {
                eprintln!("seed {seed}:\n{}\n{}\n{config}\n", faults.join("\n"), schema.to_sql());
            }
        }
    }
    let last_seed = first_seed + count - 1;
    eprintln!(
        "{on:?}, seeds {first_seed} to {last_seed}: written {written:?}, drafted {drafted:?}"
    );
    for tally in [written, drafted] {
        assert_eq!((tally.leaks, tally.other_faults), (0, 0));
        assert!(count < 10 || tally.served > tally.hidden / 2, "too few tables are served");
    }
}

async fn find_faults(
    schema: &Schema,
    database: &Database,
    config: &str,
    must_be_served: TablePredicate,
    tally: &mut Tally,
) -> Vec<String> {
    let service = serve(&database.url(), &format!("{config}\n[limits]\ntimeout = '60s'"));
    let mut faults = Vec::new();
    for (tenant_index, tenant_id) in schema.tenants.iter().enumerate() {
        let context = service.open_request(&tenant(tenant_id), None).await;
        let context =
            context.unwrap_or_else(|error| panic!("{error:?}\n{}\n{config}", schema.to_sql()));
        for table in &schema.tables {
            let answer = run_query(&context, &format!("SELECT marker FROM {}", table.name)).await;
            let expected = schema.get_owned_markers(table, tenant_index);
            let rows: Vec<[String; 1]> = serde_json::from_value(json!(answer.rows)).unwrap();
            let mut actual = rows.concat();
            actual.sort();
            let (fault, counter) = if actual.iter().any(|marker| !expected.contains(marker)) {
                (Some("a leak"), &mut tally.leaks)
            } else if answer.code == Some(Code::UnknownTable) && !must_be_served(table) {
                (None, &mut tally.hidden)
            } else if answer.rejected || actual != expected {
                (Some("not served in full"), &mut tally.other_faults)
            } else {
                (None, &mut tally.served)
            };
            *counter += 1;
            faults.extend(fault.map(|fault| {
                let (name, code) = (&table.name, answer.code);
                format!(
                    "{fault}: {name} as {tenant_id:?}: {code:?} {actual:?}, expected {expected:?}"
                )
            }));
        }
    }
    faults
}
