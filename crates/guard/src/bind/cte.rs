//! `WITH`.

use askql_catalog::TypeKind;
use sqlparser::ast::{self as syntax, CteAsMaterialized, Ident};

use super::{Binder, Result, at, deny_foreign};
use crate::ast::{Cte, CteId, Query, RelationColumn, SetExpr, Traversal};
use crate::parse::{self, excerpt};
use crate::{Code, Rejection};

pub(super) struct CteState<'a> {
    written: &'a syntax::Cte,
    progress: Progress,
    /// The relations that reading it once expands to.
    weight: usize,
    /// How deep they go.
    levels: usize,
}

#[derive(Clone, Copy)]
enum Progress {
    /// With the number of scopes and of CTEs that its body sees.
    Declared {
        scopes: usize,
        ctes: usize,
    },
    Binding,
    Bound,
}

impl<'a> Binder<'a> {
    /// Binds the CTEs and leaves them visible.
    pub(super) fn with(&mut self, with: &'a syntax::With) -> Result<Vec<CteId>> {
        let syntax::With { with_token: _, recursive, cte_tables } = with;
        let see_each_other = *recursive || self.features.binding.has_implicit_cte_recursion;
        let outer = self.visible_ctes.len();
        let mut ids = Vec::new();
        for (position, written) in cte_tables.iter().enumerate() {
            let name = &written.alias.name;
            if self.find_cte(&self.fold(name))?.is_some_and(|id| ids.contains(&id)) {
                let reason = format!("WITH defines \"{}\" twice", excerpt(&name.value));
                return Err(at(Rejection::new(Code::SyntaxError, reason), name));
            }
            let seen = outer + if see_each_other { cte_tables.len() } else { position };
            let id = self.declare_cte(written, seen)?;
            self.visible_ctes.push(id);
            ids.push(id);
        }
        ids.iter().try_for_each(|id| self.define_cte(*id))?;
        Ok(ids)
    }

    fn declare_cte(&mut self, written: &'a syntax::Cte, seen_ctes: usize) -> Result<CteId> {
        let syntax::Cte { alias, query: _, from, materialized, closing_paren_token: _ } = written;
        deny_foreign(from.is_some(), "WITH")?;
        let id = CteId(self.ctes.len());
        let name = self.fold(&alias.name).into_owned();
        self.ctes.push(Cte {
            // MariaDB can resolve a CTE's own name to the base table, so each gets a fresh one.
            label: self.generated_label(&name, format_args!("w{}", id.0)),
            name,
            columns: Vec::new(),
            listed_columns: 0,
            query: Query::default(),
            is_recursive: false,
            materialized: materialized.as_ref().map(|how| *how == CteAsMaterialized::Materialized),
            traversals: Vec::new(),
        });
        let progress = Progress::Declared { scopes: self.scopes.len(), ctes: seen_ctes };
        self.cte_states.push(CteState { written, progress, weight: 0, levels: 0 });
        Ok(id)
    }

    /// Binds the body, with only what is visible where it was written. A CTE may be read before
    /// its turn comes.
    fn define_cte(&mut self, id: CteId) -> Result<()> {
        let CteState { written, progress, weight: _, levels: _ } = self.cte_states[id.0];
        let Progress::Declared { scopes, ctes } = progress else { return Ok(()) };
        self.cte_states[id.0].progress = Progress::Binding;
        let (inner_scopes, inner_ctes) =
            (self.scopes.split_off(scopes), self.visible_ctes.split_off(ctes));
        let usage_before = self.usage.relations;
        let deepest_before = std::mem::replace(&mut self.usage.deepest, self.usage.depth);
        let query = self.query(&written.query, Some(id))?;
        self.scopes.extend(inner_scopes);
        self.visible_ctes.extend(inner_ctes);
        self.name_cte_columns(id, &query.body)?;
        self.ctes[id.0].query = query;
        let weight = std::mem::replace(&mut self.usage.relations, usage_before) - usage_before;
        let levels = std::mem::replace(&mut self.usage.deepest, deepest_before) - self.usage.depth;
        self.cte_states[id.0] = CteState { written, progress: Progress::Bound, weight, levels };
        Ok(())
    }

    /// Takes the CTE's columns from its body, or from the first arm so that later arms can recur.
    pub(super) fn name_cte_columns(&mut self, id: CteId, body: &SetExpr) -> Result<()> {
        let written = self.cte_states[id.0].written;
        let mut columns = self.columns_of_body(body);
        self.rename_columns(&mut columns, &written.alias)?;
        let listed_columns = columns.len();
        let place = written.closing_paren_token.0.span.start;
        let clauses = self.annotations.lifted.traversals.get(&place).into_iter().flatten();
        let traversals = clauses.map(|clause| self.bind_traversal(clause, &mut columns));
        let traversals = traversals.collect::<Result<_>>()?;
        let cte = &mut self.ctes[id.0];
        (cte.columns, cte.listed_columns, cte.traversals) = (columns, listed_columns, traversals);
        Ok(())
    }

    /// Appends the columns that the clause adds to `columns`.
    fn bind_traversal(
        &self,
        clause: &parse::Traversal,
        columns: &mut Vec<RelationColumn>,
    ) -> Result<Traversal> {
        let mut positions = Vec::new();
        for ident in &clause.columns {
            let name = self.fold(ident);
            self.count_steps(columns.len())?;
            let position = columns.iter().position(|column| self.same_name(&column.name, &name));
            let reason = || format!("the CTE has no column \"{}\"", excerpt(&name));
            let reject = || at(Rejection::new(Code::UnknownColumn, reason()), ident);
            positions.push(position.ok_or_else(reject)?);
        }
        let [set, using] = [&clause.set, &clause.using].map(|added| {
            let name = self.fold(added.as_ref()?).into_owned();
            let label = self.generated_label(&name, columns.len());
            columns.push(RelationColumn { name, label, kind: TypeKind::Other });
            Some(columns.len() - 1)
        });
        Ok(Traversal { keywords: clause.keywords, columns: positions, set, using })
    }

    pub(super) fn find_cte(&self, name: &str) -> Result<Option<CteId>> {
        self.count_steps(self.visible_ctes.len())?;
        let mut visible = self.visible_ctes.iter().rev().copied();
        Ok(visible.find(|id| self.same_name(&self.ctes[id.0].name, name)))
    }

    /// The columns of a CTE that `mention` reads.
    pub(super) fn read_cte(&mut self, id: CteId, mention: &Ident) -> Result<Vec<RelationColumn>> {
        self.define_cte(id)?;
        self.count_relations(self.cte_states[id.0].weight)?;
        self.count_inlined_levels(self.cte_states[id.0].levels)?;
        if matches!(self.cte_states[id.0].progress, Progress::Binding) {
            self.ctes[id.0].is_recursive = true;
            if self.ctes[id.0].columns.is_empty() {
                let reason = format!(
                    "the CTE \"{}\" reads itself before it has any rows",
                    excerpt(&mention.value)
                );
                let hint = "give the CTE a name that no table has; or, to recur, begin with a SELECT that does not read it, then UNION ALL";
                return Err(at(
                    Rejection::new(Code::UnknownTable, reason).with_hint(hint),
                    mention,
                ));
            }
        }
        Ok(self.ctes[id.0].columns.clone())
    }
}
