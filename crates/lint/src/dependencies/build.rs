//! Derives the functional dependencies of a `SELECT`.

use askql_guard::ast::{Distinct, Expr, ExprKind, Query, Select, Source};

use super::{Dependencies, Fact, RelationInstance, Scope, spans_rows};
use crate::context::{LintContext, MAX_RELATIONS};
use crate::expressions::{as_call, as_equality, as_normalized_column, list_conditions};

/// Past this many rules a `SELECT` is not analyzed.
const MAX_RULES: usize = 512;

impl<'a> Dependencies<'a> {
    /// `None` for a `SELECT` that is too large to analyze.
    pub(crate) fn of(context: &LintContext<'a, '_>, select: &'a Select) -> Option<Self> {
        let root = Scope { select, relations: select.relations(), yields: None, is_open: true };
        let mut graph = Self {
            scopes: vec![root],
            rules: Vec::new(),
            leaves: Vec::new(),
            joins: Vec::new(),
            filtered: Vec::new(),
        };
        let (mut scope, mut instance_count) = (0, 0);
        while let Some(Scope { select, relations, .. }) = graph.scopes.get(scope) {
            let (select, relations) = (*select, relations.clone());
            instance_count += relations.len();
            if instance_count > MAX_RELATIONS || graph.rules.len() > MAX_RULES {
                return None;
            }
            relations.into_iter().for_each(|relation| {
                graph.add_relation(context, RelationInstance { scope, relation })
            });
            list_conditions(select)
                .into_iter()
                .for_each(|condition| graph.add_condition(scope, condition));
            scope += 1;
        }
        for scope in 1..graph.scopes.len() {
            graph.follow_outputs(context, scope);
        }
        (graph.rules.len() <= MAX_RULES).then_some(graph)
    }

    fn add_relation(&mut self, context: &LintContext<'a, '_>, instance: RelationInstance) {
        let tree = context.tree;
        let is_recursive =
            matches!(tree[instance.relation].source, Source::Cte(id) if tree[id].is_recursive);
        let query = tree.query_of(instance.relation).filter(|_| !is_recursive);
        let inner = query.and_then(Query::as_select);
        let is_single = query
            .is_some_and(|query| query.limit.count.as_ref().and_then(Expr::as_count) == Some(1));
        let keeps_rows =
            inner.is_some_and(|select| !select.is_aggregated() && select.distinct == Distinct::No);
        let is_open = self.scopes[instance.scope].is_open;
        if is_open && (is_single || !keeps_rows) {
            self.leaves.push(instance);
        }
        if is_single {
            self.rules.push((Vec::new(), Fact::Row(instance)));
        }
        if let Some(select) = inner {
            let is_open = is_open && keeps_rows && !is_single;
            self.scopes.push(Scope {
                select,
                relations: select.relations(),
                yields: Some(instance),
                is_open,
            });
        } else if let Some(table) = tree.table(instance.relation) {
            let is_id =
                |name: &str| table.primary_key.is_empty() && name.eq_ignore_ascii_case("id");
            let implicit_key =
                table.columns.iter().position(|column| is_id(&column.name)).map(|id| [id]);
            for key in table.keys().chain(implicit_key.as_ref().map(|key| &key[..])) {
                self.rules.push((
                    key.iter().map(|position| Fact::Cell(instance, *position)).collect(),
                    Fact::Row(instance),
                ));
            }
        }
    }

    fn add_condition(&mut self, scope: usize, condition: &Expr) {
        let has_subquery = condition.any(&mut |expr| expr.subquery().is_some());
        let sides = as_equality(condition);
        for [side, other] in
            sides.into_iter().flat_map(|[left, right]| [[left, right], [right, left]])
        {
            let Some(cell) = as_normalized_column(side).and_then(|column| self.cell(scope, column))
            else {
                continue;
            };
            let determinants = self.cells(scope, other);
            if let [determinant] = determinants[..] {
                self.joins.push([cell, determinant]);
            }
            self.rules.push((determinants, cell));
        }
        let instances: Vec<RelationInstance> =
            self.cells(scope, condition).into_iter().map(Fact::instance).collect();
        let is_plain = sides
            .is_some_and(|sides| sides.iter().all(|side| as_normalized_column(side).is_some()));
        let is_anti_join = matches!(condition.kind, ExprKind::IsNull { is_negated: false, .. });
        if has_subquery
            || is_anti_join
            || !is_plain && instances.iter().any(|instance| *instance != instances[0])
        {
            self.filtered.extend(instances);
        }
    }

    /// Relates the columns and rows of a subquery to those of the relations inside it.
    fn follow_outputs(&mut self, context: &LintContext, scope: usize) {
        let Scope { select, yields: Some(outer), .. } = self.scopes[scope] else { return };
        let used = &context.tree[outer.relation].used;
        for (position, output) in select.outputs.iter().enumerate() {
            if used.get(position) == Some(&false)
                && select.distinct == Distinct::No
                && !select.is_aggregated()
            {
                continue;
            }
            let cell = Fact::Cell(outer, position);
            if !spans_rows(&output.expr) {
                self.rules.push((self.cells(scope, &output.expr), cell));
            }
            let same =
                as_normalized_column(&output.expr).and_then(|column| self.cell(scope, column));
            self.rules.extend(same.map(|inner| (vec![cell], inner)));
            let numbering = as_call(&output.expr)
                .filter(|call| call.name.ends_with("rank") || call.name == "row_number");
            if let Some(window) = numbering.and_then(|call| call.over.as_ref()) {
                let partition = window.partition_by.iter().flat_map(|key| self.cells(scope, key));
                self.rules.push((partition.chain([cell]).collect(), Fact::Row(outer)));
            }
        }
        self.follow_rows(scope, outer);
    }

    fn follow_rows(&mut self, scope: usize, outer: RelationInstance) {
        let (select, row) = (self.scopes[scope].select, Fact::Row(outer));
        let facts = |key: &Expr| {
            let key = select.resolve(key).without_parentheses();
            let output =
                select.outputs.iter().position(|output| output.expr.without_parentheses() == key);
            output.map_or_else(
                || self.cells(scope, key),
                |position| vec![Fact::Cell(outer, position)],
            )
        };
        let inner_rows = self.scopes[scope]
            .relations
            .iter()
            .map(|relation| Fact::Row(RelationInstance { scope, relation: *relation }));
        let key: Vec<Fact> = match &select.distinct {
            Distinct::On(keys) => keys.iter().flat_map(facts).collect(),
            _ if select.is_aggregated() => select.group_by.iter().flat_map(facts).collect(),
            Distinct::Rows => {
                (0..select.outputs.len()).map(|position| Fact::Cell(outer, position)).collect()
            }
            Distinct::No => inner_rows.collect(),
        };
        self.rules.extend(key.iter().map(|part| (vec![row], *part)));
        self.rules.push((key, row));
    }
}
