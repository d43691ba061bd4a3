//! `FROM` clauses.

use askql_catalog::Dialect;

use super::scope::{Relation, Type, shop};
use super::{Generator, RELATION_NAMES};

impl Generator {
    /// Opens a scope that holds the clause's relations. The caller closes it.
    pub(super) fn sources(&mut self) -> String {
        self.scopes.push(Vec::new());
        let mut sql = self.source();
        let most = if self.nesting == 0 { 3 } else { 1 };
        for joined in 0..most {
            if !self.chance(45) {
                break;
            }
            if self.can_nest() && self.has_lateral() && self.chance(10) {
                sql = format!("{sql} {}", self.lateral());
                continue;
            }
            // A comma binds more loosely than JOIN, so no later ON could see past it.
            if self.chance(10) {
                return format!("{sql}, {}", self.source());
            }
            sql = format!("{sql} {}", self.join(joined == 0));
        }
        sql
    }

    fn has_lateral(&self) -> bool {
        matches!(self.dialect, Dialect::Postgres | Dialect::Mysql)
    }

    fn lateral(&mut self) -> String {
        let taken = self.taken_names();
        let name = self.fresh(RELATION_NAMES, |name| taken.contains(&name));
        let query = self.nested(true, |it| it.query(None));
        self.add(Relation { name, columns: query.columns });
        format!("{} LATERAL ({}) AS {name} ON true", self.pick(&["JOIN", "LEFT JOIN"]), query.sql)
    }

    fn taken_names(&self) -> Vec<&'static str> {
        self.scopes.last().into_iter().flatten().map(|it| it.name).collect()
    }

    fn add(&mut self, relation: Relation) {
        self.scopes.last_mut().expect("an open scope").push(relation);
    }

    fn join(&mut self, is_first: bool) -> String {
        let mut kinds = vec!["JOIN", "JOIN", "INNER JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN"];
        if !self.is_mysql_family() {
            kinds.push("FULL JOIN");
        }
        let kind = self.pick(&kinds);
        let left = self.own_columns();
        let source = self.source();
        let right = self.own_columns().split_off(left.len());
        let shared: Vec<_> = (left.iter().map(|it| it.column))
            .filter_map(|left_column| {
                let right_field = right.iter().find(|it| it.column.name == left_column.name)?;
                Some((
                    left_column.name,
                    left_column.kind == right_field.column.kind && left_column.kind != Type::Masked,
                ))
            })
            .collect();
        // Trino has no NATURAL, and does not let a USING column be qualified.
        let can_merge = is_first && self.dialect != Dialect::Trino;
        if can_merge && shared.iter().all(|(_, is_comparable)| *is_comparable) && self.chance(25) {
            match self.pick_any(&shared) {
                Some((name, _)) if self.chance(60) => {
                    return format!("{kind} {source} USING ({name})");
                }
                _ => return format!("NATURAL {kind} {source}"),
            }
        }
        match self.equality(left, right) {
            Some(key) if self.chance(30) => {
                format!("{kind} {source} ON {key} AND ({})", self.join_condition())
            }
            Some(key) => format!("{kind} {source} ON {key}"),
            None => format!("CROSS JOIN {source}"),
        }
    }

    /// In SQLite an `ON` also sees the tables after it, which could make a bare name ambiguous.
    fn join_condition(&mut self) -> String {
        let before = std::mem::replace(&mut self.must_qualify, self.dialect == Dialect::Sqlite);
        let condition = self.condition();
        self.must_qualify = before;
        condition
    }

    /// A table, a CTE or a subquery, which is added to the scope.
    fn source(&mut self) -> String {
        let taken = self.taken_names();
        let alias = self.fresh(RELATION_NAMES, |name| taken.contains(&name));
        let (sql, relation) = if self.can_nest() && self.chance(15) {
            let query = self.nested(false, |it| it.query(None));
            (
                format!("({}) AS {alias}", query.sql),
                Relation { name: alias, columns: query.columns },
            )
        } else {
            let relation = self.named_relation();
            if !taken.contains(&relation.name) && self.chance(30) {
                (relation.name.to_owned(), relation)
            } else {
                (format!("{} {alias}", relation.name), Relation { name: alias, ..relation })
            }
        };
        self.add(relation);
        sql
    }

    fn named_relation(&mut self) -> Relation {
        let mut candidates = shop();
        if !self.ctes.is_empty() && self.chance(60) {
            candidates = self.ctes.clone();
        }
        // A CTE with no columns stands for a name that cannot be used here.
        let meaning = |it: &Relation| self.ctes.iter().rfind(|cte| cte.name == it.name).cloned();
        let mut relations: Vec<_> =
            candidates.into_iter().map(|it| meaning(&it).unwrap_or(it)).collect();
        relations.retain(|it| !it.columns.is_empty());
        self.pick_any(&relations).unwrap_or_else(|| shop().swap_remove(3))
    }
}
