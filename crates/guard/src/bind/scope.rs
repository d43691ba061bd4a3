//! What names can mean inside one `SELECT`.

use askql_dialect::features::AliasVisibility;

use super::{Author, Binder, Result};
use crate::ast::{Call, ColumnRef, Expr, ExprKind, ProjectionItem, RelationId};

/// Room for a suffix within every engine's limit on names.
const MAX_STEM_BYTES: usize = 48;

#[derive(Debug, Default)]
pub(super) struct Scope {
    pub relations: Vec<RelationId>,
    /// What `*` expands to, and what unqualified names are sought among.
    pub fields: Vec<Field>,
    /// How many relations and fields are out of sight: an `ON` sees only its own join, and a
    /// subquery in `FROM` sees none of its neighbours.
    pub unseen: Extent,
    pub outputs: Vec<ProjectionItem>,
    pub aliases: AliasVisibility,
    /// What subqueries and windows see of the aliases, beyond `aliases`.
    pub inner_aliases: AliasVisibility,
    /// Inside `HAVING`, these columns win over aliases.
    pub grouped: Vec<ColumnRef>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Extent {
    pub relations: usize,
    pub fields: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Field {
    pub column: ColumnRef,
    /// The columns that a `FULL JOIN ... USING` falls back on.
    pub fallbacks: Vec<ColumnRef>,
}

impl Scope {
    pub(super) fn extent(&self) -> Extent {
        Extent { relations: self.relations.len(), fields: self.fields.len() }
    }

    pub(super) fn seen_relations(&self) -> &[RelationId] {
        &self.relations[self.unseen.relations..]
    }

    pub(super) fn seen_fields(&self) -> &[Field] {
        &self.fields[self.unseen.fields..]
    }
}

impl Binder<'_> {
    /// The innermost scope. Every query binds its expressions inside one.
    pub(super) fn scope(&mut self) -> &mut Scope {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    /// Binds something inside `scope`, which is handed back with what it has gained.
    pub(super) fn inside<T>(
        &mut self,
        scope: &mut Scope,
        bind: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.scopes.len();
        self.scopes.push(std::mem::take(scope));
        let bound = bind(self);
        *scope = self.scopes.drain(outer..).next().unwrap_or_default();
        bound
    }

    /// Binds something to which the first `unseen` of this scope is out of sight.
    pub(super) fn without<T>(
        &mut self,
        unseen: Extent,
        bind: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let before = std::mem::replace(&mut self.scope().unseen, unseen);
        let bound = bind(self)?;
        self.scope().unseen = before;
        Ok(bound)
    }

    pub(super) fn column_name(&self, column: ColumnRef) -> &str {
        self.relations[column.relation.0].column(self.catalog, column.position).0
    }

    pub(super) fn columns_of(
        &self,
        relation: RelationId,
    ) -> impl Iterator<Item = ColumnRef> + use<> {
        let count = self.relations[relation.0].used.len();
        (0..count).map(move |position| ColumnRef { relation, position })
    }

    /// An expression that reads `column`.
    pub(super) fn read(&mut self, column: ColumnRef) -> Expr {
        let relation = &mut self.relations[column.relation.0];
        relation.used[column.position] = true;
        Expr::new(ExprKind::Column(column), relation.column(self.catalog, column.position).2)
    }

    pub(super) fn read_field(&mut self, field: &Field) -> Result<Expr> {
        let first = self.read(field.column);
        if field.fallbacks.is_empty() {
            return Ok(first);
        }
        self.count_columns(field.fallbacks.len())?;
        let kind = first.data_type;
        let fallbacks = field.fallbacks.iter().map(|column| self.read(*column));
        let args = [first].into_iter().chain(fallbacks).collect();
        let call = Call { name: "coalesce".to_owned(), args, ..Call::default() };
        Ok(Expr::new(ExprKind::Call(Box::new(call)), kind))
    }

    /// A label like `name` that no relation in reach has. It depends only on what is in reach,
    /// because PostgreSQL compares aliases when it matches a subquery with its twin in `GROUP BY`.
    pub(super) fn relation_label(&self, name: &str) -> Result<String> {
        let in_reach = || self.scopes.iter().flat_map(|scope| &scope.relations);
        let count = in_reach().count();
        self.count_steps(count)?;
        let is_taken = in_reach().any(|id| is_same_label(&self.relations[id.0].label, name));
        Ok(if self.author == Author::Caller && is_printable(name) && !is_taken {
            name.to_owned()
        } else {
            self.generated_label(name, count + 1)
        })
    }

    /// A label that resembles `name`, so that the engine's errors stay intelligible. No name is
    /// kept that has a letter or a digit after a `#`, and only the operator's labels have `#p`.
    pub(super) fn generated_label(&self, name: &str, suffix: impl std::fmt::Display) -> String {
        let start = &name[..name.floor_char_boundary(MAX_STEM_BYTES)];
        let stem = start.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let mark = if self.author == Author::Operator { "#p" } else { "#" };
        format!("{stem}{mark}{suffix}")
    }
}

/// Whether some engine might take the two for the same name.
pub(super) fn is_same_label(left: &str, right: &str) -> bool {
    left.len() == right.len() && askql_dialect::eq_ignore_case(left, right)
}

/// Whether every engine keeps `name` as an alias just as it is given.
pub(super) fn is_printable(name: &str) -> bool {
    let is_kept = |c: char| !c.is_control() && c <= '\u{ffff}';
    (1..=super::MAX_NAME_BYTES).contains(&name.len())
        && name.chars().all(is_kept)
        && !name.split('#').skip(1).any(|suffix| suffix.starts_with(char::is_alphanumeric))
        && name.trim().len() == name.len()
        && !name.eq_ignore_ascii_case("true")
        && !name.eq_ignore_ascii_case("false")
}
