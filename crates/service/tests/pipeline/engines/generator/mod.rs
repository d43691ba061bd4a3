//! Seeded random queries over the shop, in any dialect.
//!
//! Every query has one right answer: a `LIMIT` or an order-dependent window sorts by all that it
//! returns, and what can fail does so only on another tenant's rows.

mod expression;
mod from;
mod query;
mod scope;

use askql_catalog::Dialect;

use self::scope::Relation;

/// Few names, and those of real tables and columns among them, so that they shadow each other.
const RELATION_NAMES: &[&str] =
    &["a", "b", "c", "o", "t", "t1", "t2", "orders", "customers", "products", "billing_secrets"];
const COLUMN_NAMES: &[&str] =
    &["x", "y", "n", "c1", "id", "name", "total", "status", "tenant_id", "email", "tax_number"];

/// A number on which the traps fail. No visible column holds it, not even of another table, because
/// an optimiser may move a test across an equality.
const BAIT: u32 = 9090;

/// Rows of another tenant, to add to the shop, with the bait in every column that has a trap.
pub fn bait_rows() -> String {
    format!(
        "INSERT INTO customers VALUES ({BAIT}, 'globex', 'CANARY', NULL, NULL, 'active', {BAIT});
        INSERT INTO orders VALUES ({BAIT}, 'globex', {BAIT}, 'paid', 'CANARY bait', {BAIT}, '2025-02-20 10:00:00');
        INSERT INTO order_items VALUES ({BAIT}, {BAIT}, 2, {BAIT}, 'gift')"
    )
}

/// How deep subqueries nest.
const MAX_NESTING: usize = 2;

/// The query that `seed` stands for.
pub fn query(seed: u64, dialect: Dialect) -> String {
    let mut generator = Generator {
        random: fastrand::Rng::with_seed(seed),
        dialect,
        scopes: Vec::new(),
        ctes: Vec::new(),
        nesting: 0,
        sets_traps: false,
        must_qualify: false,
    };
    // Queries with nothing that can fail are rewritten another way, so half have no trap.
    generator.sets_traps = generator.chance(50);
    generator.statement()
}

struct Generator {
    random: fastrand::Rng,
    dialect: Dialect,
    /// The relations of each enclosing `SELECT`, innermost last.
    scopes: Vec<Vec<Relation>>,
    ctes: Vec<Relation>,
    nesting: usize,
    sets_traps: bool,
    must_qualify: bool,
}

impl Generator {
    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn pick_any<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        (!options.is_empty()).then(|| self.pick(options))
    }

    /// One of `names` that is not yet taken.
    fn fresh(&mut self, names: &[&'static str], is_taken: impl Fn(&str) -> bool) -> &'static str {
        let free: Vec<_> = names.iter().copied().filter(|name| !is_taken(name)).collect();
        self.pick(&free)
    }

    /// `name`, at times in quotes or in capitals.
    fn spelled(&mut self, name: &str) -> String {
        match self.random.u8(..20) {
            0 => self.dialect.quoted(name),
            1 => name.to_uppercase(),
            _ => name.to_owned(),
        }
    }

    fn is_mysql_family(&self) -> bool {
        matches!(self.dialect, Dialect::Mysql | Dialect::MariaDb)
    }

    fn can_nest(&self) -> bool {
        self.nesting < MAX_NESTING
    }

    /// Builds a subquery, which sees the enclosing queries only if `is_correlated`.
    fn nested<T>(&mut self, is_correlated: bool, build: impl FnOnce(&mut Self) -> T) -> T {
        let hidden = if is_correlated { Vec::new() } else { std::mem::take(&mut self.scopes) };
        self.nesting += 1;
        let built = build(self);
        self.nesting -= 1;
        self.scopes.extend(hidden);
        built
    }
}
