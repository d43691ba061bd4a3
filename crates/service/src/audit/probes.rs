//! Builds every query of an audit.

use askql_catalog::{TableId, VisibleCatalog};
use askql_guard::Code;
use askql_guard::ast::{JoinKind, Operator, ProbeExpr, ProbeQuery, ProbeRelation};

use super::context::CheckError;
use super::ownership::{Ownership, Reference, compares_exactly};

type Result<T> = std::result::Result<T, CheckError>;

/// A query, and the catalog that its table ids and column positions refer to.
pub(super) struct AuditProbe<'a> {
    pub catalog: &'a VisibleCatalog,
    pub query: ProbeQuery,
}

/// A method that takes column names fails if the catalog lacks one of them.
pub(super) struct ProbeBuilder<'a>(pub &'a VisibleCatalog);

impl<'a> ProbeBuilder<'a> {
    pub fn count_rows(&self, table: TableId) -> AuditProbe<'a> {
        self.finish(ProbeQuery::select([ProbeExpr::count_rows()]).from(table))
    }

    pub fn select_columns(&self, table: TableId, positions: &[usize]) -> AuditProbe<'a> {
        self.finish(
            ProbeQuery::select(positions.iter().copied().map(ProbeExpr::column)).from(table),
        )
    }

    /// The distinct values of a key that have no NULL.
    pub fn select_key_values(&self, table: TableId, columns: &[String]) -> Result<AuditProbe<'a>> {
        let columns = self.resolve_columns(table, columns)?;
        let is_present = build_all_not_null(&columns);
        Ok(self.finish(ProbeQuery::select(columns).distinct().from(table).filter(is_present)))
    }

    /// The distinct tenants in `column`, as text.
    pub fn select_tenants(&self, table: TableId, column: &str) -> Result<AuditProbe<'a>> {
        let tenant = self.resolve_column(table, column)?.encode_as_bytes();
        let is_present = tenant.clone().not_equals(ProbeExpr::string(""));
        let tenants = ProbeQuery::select([tenant]).distinct().from(table).filter(is_present);
        let query = ProbeQuery::select([ProbeExpr::column(0).decode_bytes()]).from(tenants);
        Ok(self.finish(query.order_by([ProbeExpr::column(0)])))
    }

    /// The number of key values that several rows have, under the key's own collation.
    pub fn count_duplicate_keys(
        &self,
        table: TableId,
        columns: &[String],
    ) -> Result<AuditProbe<'a>> {
        let columns = self.resolve_columns(table, columns)?;
        let duplicates = ProbeQuery::select_one()
            .from(ProbeRelation::TableOnly(table))
            .filter(build_all_not_null(&columns))
            .group_by(columns)
            .having(ProbeExpr::count_rows().binary(Operator::Gt, ProbeExpr::integer(1)));
        Ok(self.finish(ProbeQuery::select([ProbeExpr::count_rows()]).from(duplicates)))
    }

    pub fn count_unowned_rows(&self, ownership: &Ownership) -> Result<AuditProbe<'a>> {
        let tenant = self.resolve_tenant(ownership)?;
        let has_no_tenant = [tenant.clone().is_null(), tenant.equals(ProbeExpr::string(""))];
        let has_no_parent =
            (0..ownership.parents.len()).map(|index| get_parent_tenant(ownership, index).is_null());
        let query = ProbeQuery::select([ProbeExpr::count_rows()])
            .from(ownership.table)
            .filter(ProbeExpr::any(has_no_tenant.into_iter().chain(has_no_parent)));
        Ok(self.finish(self.join_parents(query, ownership, JoinKind::Left)?))
    }

    /// At most one row: two tenants that share a `through` key value, and the number of such values.
    pub fn find_multi_tenant_keys(&self, ownership: &Ownership) -> Result<AuditProbe<'a>> {
        // The child's own collation could group key values that lead to different parents.
        let build_group_key = |name: &String| {
            let column = self.resolve_column(ownership.table, name)?;
            let is_exact = compares_exactly(&self.0[ownership.table], name);
            Ok(if is_exact { column } else { column.encode_as_bytes() })
        };
        let names = ownership.parents.iter().flat_map(|rule| &rule.columns);
        let group_keys = names.map(build_group_key).collect::<Result<Vec<_>>>()?;
        let tenant = self.resolve_tenant(ownership)?;
        let [first, last] = ["min", "max"].map(|name| ProbeExpr::call(name, [tenant.clone()]));
        let query = select_example(first.clone(), last.clone())
            .from(ownership.table)
            .group_by(group_keys)
            .having(first.not_equals(last));
        Ok(self.finish(self.join_parents(query, ownership, JoinKind::Inner)?))
    }

    /// At most one row: a child's tenant, its parent's, and the number of such pairs of rows. A key
    /// value that also has a parent within the child's own tenant does not count.
    pub fn find_cross_tenant_references(
        &self,
        reference: &Reference,
        child: &Ownership,
        parent: &Ownership,
    ) -> Result<AuditProbe<'a>> {
        let children = self.select_owned_keys(child.table.into(), child, &reference.columns)?;
        let parents = self.select_parent_keys(parent, &reference.parent_columns)?;
        let key_count = reference.columns.len();
        let [child_tenant, parent_tenant] =
            [0, 1].map(|relation| ProbeExpr::column_of(relation, key_count));
        let is_same_key =
            (0..key_count).map(|key| ProbeExpr::column_of(1, key).equals(ProbeExpr::column(key)));
        let is_same_key_and_tenant = (0..=key_count).map(|position| {
            ProbeExpr::column(position).equals(ProbeExpr::outer_column_of(0, position))
        });
        let same_tenant_parents = ProbeQuery::select_one()
            .from(parents.clone())
            .filter(ProbeExpr::all(is_same_key_and_tenant));
        let query = select_example(child_tenant.clone(), parent_tenant.clone())
            .from(children)
            .join(JoinKind::Inner, parents, ProbeExpr::all(is_same_key))
            .filter(parent_tenant.not_equals(child_tenant))
            .filter(ProbeExpr::not_exists(same_tenant_parents));
        Ok(self.finish(query))
    }

    /// A foreign key does not reach the tables that inherit from its parent.
    fn select_parent_keys(&self, parent: &Ownership, columns: &[String]) -> Result<ProbeQuery> {
        self.select_owned_keys(ProbeRelation::TableOnly(parent.table), parent, columns)
    }

    /// Selects `columns` and then the tenant from `table`: one row for each row and owner.
    fn select_owned_keys(
        &self,
        table: ProbeRelation,
        ownership: &Ownership,
        columns: &[String],
    ) -> Result<ProbeQuery> {
        let tenant = self.resolve_tenant(ownership)?;
        let keys = self.resolve_columns(ownership.table, columns)?;
        let query = ProbeQuery::select(keys.into_iter().chain([tenant.clone()]))
            .from(table)
            .filter(tenant.not_equals(ProbeExpr::string("")));
        self.join_parents(query, ownership, JoinKind::Inner)
    }

    /// Joins each parent's keys to `query`, whose only relation is the table of `ownership`.
    fn join_parents(
        &self,
        mut query: ProbeQuery,
        ownership: &Ownership,
        kind: JoinKind,
    ) -> Result<ProbeQuery> {
        for (rule_index, rule) in ownership.parents.iter().enumerate() {
            // The parent is on the left, as in the guard: SQLite uses the left side's collation.
            let columns = self.resolve_columns(ownership.table, &rule.columns)?.into_iter();
            let mut conditions: Vec<_> = (columns.enumerate())
                .map(|(key, column)| ProbeExpr::column_of(rule_index + 1, key).equals(column))
                .collect();
            if ownership.tenant_column.is_some() || rule_index > 0 {
                let tenant = self.resolve_tenant(ownership)?;
                conditions.push(get_parent_tenant(ownership, rule_index).equals(tenant));
            }
            let parents = self.select_parent_keys(&rule.parent, &rule.parent_columns)?;
            query = query.join(kind, parents, ProbeExpr::all(conditions));
        }
        Ok(query)
    }

    /// A row's tenant encoded as bytes, in a query that went through [`Self::join_parents`].
    fn resolve_tenant(&self, ownership: &Ownership) -> Result<ProbeExpr> {
        Ok(match &ownership.tenant_column {
            Some(name) => self.resolve_column(ownership.table, name)?.encode_as_bytes(),
            None => get_parent_tenant(ownership, 0),
        })
    }

    fn resolve_column(&self, table: TableId, name: &str) -> Result<ProbeExpr> {
        let position = self.0[table].column(self.0.dialect(), name);
        position.map(ProbeExpr::column).ok_or(CheckError::Query(Code::UnknownColumn))
    }

    fn resolve_columns(&self, table: TableId, names: &[String]) -> Result<Vec<ProbeExpr>> {
        names.iter().map(|name| self.resolve_column(table, name)).collect()
    }

    fn finish(&self, query: ProbeQuery) -> AuditProbe<'a> {
        AuditProbe { catalog: self.0, query }
    }
}

/// The tenant of the parent that [`ProbeBuilder::join_parents`] joins for one rule.
fn get_parent_tenant(ownership: &Ownership, rule_index: usize) -> ProbeExpr {
    ProbeExpr::column_of(rule_index + 1, ownership.parents[rule_index].parent_columns.len())
}

/// One row of two tenants, encoded as bytes, and the number of such rows.
fn select_example(first_tenant: ProbeExpr, second_tenant: ProbeExpr) -> ProbeQuery {
    let tenants = [first_tenant, second_tenant].map(ProbeExpr::decode_bytes);
    ProbeQuery::select(tenants.into_iter().chain([ProbeExpr::count_result_rows()])).limit(1)
}

fn build_all_not_null(columns: &[ProbeExpr]) -> ProbeExpr {
    ProbeExpr::all(columns.iter().cloned().map(ProbeExpr::is_not_null))
}
