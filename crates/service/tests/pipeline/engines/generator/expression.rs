//! Values and conditions.

use askql_catalog::Dialect;

use super::scope::{Reference, Trap, Type};
use super::{BAIT, Generator};

const TEXTS: &[&str] =
    &["paid", "active", "gift", "plain", "tools", "acme", "globex", "101", "[redacted]", "O'Neil"];
const COMPARISONS: &[&str] = &["=", "=", "<>", "<", "<=", ">", ">=", ">="];

impl Generator {
    pub(super) fn any_type(&mut self) -> Type {
        use Type::{Decimal, Integer, Text, Timestamp};
        self.pick(&[Integer, Integer, Integer, Integer, Text, Text, Text, Decimal, Timestamp])
    }

    fn literal(&mut self, kind: Type) -> String {
        match kind {
            Type::Integer => self.random.u8(..8).to_string(),
            // Quarters, which SQLite's floats add exactly in any order.
            Type::Decimal => self.pick(&["8.25", "27.00", "120.50", "500.75"]).to_owned(),
            Type::Text | Type::Masked => {
                let text = self.pick(TEXTS);
                self.dialect.string(text)
            }
            Type::Timestamp => {
                let keyword = if self.dialect == Dialect::Sqlite { "" } else { "TIMESTAMP " };
                format!("{keyword}'2025-0{}-20 10:00:00'", self.random.u8(1..4))
            }
        }
    }

    pub(super) fn operand(&mut self, kind: Type) -> String {
        self.column(kind).map_or_else(|| self.literal(kind), |reference| reference.sql)
    }

    pub(super) fn value(&mut self, kind: Type) -> String {
        match self.random.u8(..20) {
            0 => format!("COALESCE({}, {})", self.operand(kind), self.literal(kind)),
            1 => format!("NULLIF({}, {})", self.operand(kind), self.literal(kind)),
            2 => {
                let (condition, then) = (self.comparison(), self.operand(kind));
                format!("CASE WHEN {condition} THEN {then} ELSE {} END", self.literal(kind))
            }
            3 if self.can_nest() => format!("({})", self.nested(true, |it| it.scalar_query(kind))),
            4..=7 if self.sets_traps => self.computed(kind),
            _ => self.operand(kind),
        }
    }

    fn computed(&mut self, kind: Type) -> String {
        let (left, small) = (self.operand(kind), self.literal(Type::Integer));
        match (kind, self.random.u8(..5)) {
            (Type::Integer, 0 | 1) => self.trap().unwrap_or(left),
            (Type::Integer, 2) => format!("length({})", self.operand(Type::Text)),
            (Type::Integer | Type::Decimal, 3) => format!("-{left} - -{small}"),
            (Type::Decimal, 0) => format!("({left} + {small}) * 2"),
            (Type::Integer | Type::Decimal, _) => format!("{left} + {small} * 2"),
            (Type::Text, 0 | 1) => format!("substr({left}, 1, 2)"),
            (Type::Text, 2) => format!("replace({left}, 'a', {})", self.dialect.string(r"\':x")),
            (Type::Text, _) if self.is_mysql_family() => format!("concat({left}, '-')"),
            (Type::Text, _) => format!("({left} || '-')"),
            (Type::Timestamp | Type::Masked, _) => left,
        }
    }

    /// An integer expression that fails if it is ever evaluated on another tenant's row.
    fn trap(&mut self) -> Option<String> {
        let mut columns = [self.own_columns(), self.outer_columns()].concat();
        columns.retain(|it| it.column.trap.is_some());
        let Reference { sql, column } = self.pick_any(&columns)?;
        let is_foreign = match (column.trap?, self.dialect) {
            (Trap::Numeral, Dialect::Postgres | Dialect::Trino) => {
                return Some(format!("CAST({sql} AS INTEGER)"));
            }
            (Trap::Numeral, Dialect::Sqlite) => return Some(format!("length(json({sql}))")),
            (Trap::Numeral, _) => format!("length({sql}) > 9"),
            (Trap::NotBait, _) => format!("{sql} = {BAIT}"),
        };
        let one_if_foreign = format!("CASE WHEN {is_foreign} THEN 1 ELSE 0 END");
        Some(match self.dialect {
            Dialect::Postgres | Dialect::Trino => format!("(1 / (1 - {one_if_foreign}))"),
            Dialect::Sqlite => format!("sign(abs(-9223372036854775807 - {one_if_foreign}))"),
            _ => format!("sign(9223372036854775807 + {one_if_foreign})"),
        })
    }

    fn comparison(&mut self) -> String {
        let kind = self.any_type();
        format!("{} {} {}", self.operand(kind), self.pick(COMPARISONS), self.literal(kind))
    }

    pub(super) fn condition(&mut self) -> String {
        match self.random.u8(..12) {
            0 | 1 => format!("{} AND {}", self.test(), self.condition()),
            2 => format!("{} OR {}", self.test(), self.condition()),
            3 => format!("({} OR {})", self.test(), self.test()),
            4 => format!("NOT ({})", self.condition()),
            _ => self.test(),
        }
    }

    fn test(&mut self) -> String {
        let kind = self.any_type();
        let not = self.pick(&["", "", "NOT "]);
        match self.random.u8(..16) {
            0 => format!("{} IS {}NULL", self.value(kind), self.pick(&["", "NOT "])),
            1 => {
                let operand = self.operand(kind);
                format!("{operand} {not}IN ({}, {})", self.literal(kind), self.literal(kind))
            }
            2 => {
                format!("{} {not}BETWEEN 1 AND {}", self.value(Type::Integer), self.random.u8(2..7))
            }
            3 => {
                let pattern = self.pick(&["%a%", "p%", "%e", "_0%", "CAN%"]);
                format!("{} {not}LIKE '{pattern}'", self.value(Type::Text))
            }
            4 | 5 if self.can_nest() => {
                format!("{not}EXISTS ({})", self.nested(true, |it| it.query(None).sql))
            }
            6 | 7 if self.can_nest() => {
                let operator = self.membership(not);
                let operand = self.operand(kind);
                let subquery = self.nested(true, |it| it.query(Some(&[kind])).sql);
                format!("{operand} {operator} ({subquery})")
            }
            8..=10 if self.sets_traps => match self.trap() {
                Some(trap) => format!("{trap} {} 1", self.pick(&["=", ">=", ">="])),
                None => self.comparison(),
            },
            11 | 12 => {
                format!("{} {} {}", self.value(kind), self.pick(COMPARISONS), self.value(kind))
            }
            _ => self.comparison(),
        }
    }

    fn membership(&mut self, not: &str) -> String {
        if self.dialect != Dialect::Sqlite && self.chance(15) {
            return self.pick(&["= ANY", "> ANY", "<> ALL", "<= ALL"]).to_owned();
        }
        format!("{not}IN")
    }

    /// An equality with a column of an enclosing query, if there is one.
    pub(super) fn correlation(&mut self) -> Option<String> {
        self.equality(self.own_columns(), self.outer_columns())
    }

    /// An equality between a column of each side.
    pub(super) fn equality(
        &mut self,
        mut left: Vec<Reference>,
        mut right: Vec<Reference>,
    ) -> Option<String> {
        let kind = if self.chance(10) { Type::Text } else { Type::Integer };
        left.retain(|it| it.column.kind == kind);
        right.retain(|it| it.column.kind == kind);
        Some(format!("{} = {}", self.pick_any(&left)?.sql, self.pick_any(&right)?.sql))
    }

    /// An aggregate of the query's own columns: one of outer columns would belong to that query.
    pub(super) fn aggregate(&mut self, kind: Type) -> String {
        let mut columns = self.own_columns();
        columns.retain(|it| it.column.kind == kind);
        let argument = self.pick_any(&columns).map_or_else(|| self.literal(kind), |it| it.sql);
        match (kind, self.random.u8(..6)) {
            (Type::Integer, 0 | 1) => "count(*)".to_owned(),
            (Type::Integer, 2) => format!("count({argument})"),
            (Type::Integer | Type::Decimal, 3) => format!("sum({argument})"),
            _ => format!("{}({argument})", self.pick(&["min", "max"])),
        }
    }

    /// A window function whose value does not depend on the order of peers.
    pub(super) fn window(&mut self, kind: Type) -> String {
        let mut columns = self.own_columns();
        columns.retain(|it| it.column.kind != Type::Masked);
        let partition = match self.chance(50) {
            true => format!("PARTITION BY {} ", self.pick(&columns).sql),
            false => String::new(),
        };
        let order = format!("ORDER BY {}{}", self.pick(&columns).sql, self.pick(&["", " DESC"]));
        if kind == Type::Integer && self.chance(50) {
            return format!("{}() OVER ({partition}{order})", self.pick(&["rank", "dense_rank"]));
        }
        let frame = self.pick(&["", "", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"]);
        format!("{} OVER ({partition}{order}{frame})", self.aggregate(kind))
    }
}
