//! What a name in an expression means.

use askql_catalog::TypeKind;
use askql_dialect::features::{AliasVisibility, ColumnNaming};
use sqlparser::ast::Ident;

use super::scope::{Field, Scope};
use super::{Binder, Result};
use crate::ast::{ColumnRef, Expr, ExprKind, OutputRef, RelationId, Source};

/// What a bare name was found to be.
pub(super) enum Meaning {
    Field(Field),
    /// A result column of the scope at this depth.
    Output {
        depth: usize,
        position: usize,
    },
    WholeRow(RelationId),
    RowId(RelationId),
    LambdaParameter(String),
}

impl Binder<'_> {
    pub(super) fn bare_name(&mut self, ident: &Ident) -> Result<Expr> {
        match self.meaning(ident)? {
            Some(Meaning::Field(field)) => self.read_field(&field),
            Some(Meaning::Output { depth, position }) => Ok(self.read_output(depth, position)),
            Some(Meaning::WholeRow(relation)) => Ok(self.whole_row(relation)),
            Some(Meaning::RowId(relation)) => {
                Ok(Expr::new(ExprKind::RowId(relation), TypeKind::Integer))
            }
            Some(Meaning::LambdaParameter(label)) => {
                Ok(Expr::new(ExprKind::LambdaParameter(label), TypeKind::Other))
            }
            None => Err(self.unknown_column(None, ident)),
        }
    }

    pub(super) fn meaning(&self, ident: &Ident) -> Result<Option<Meaning>> {
        let name = self.fold(ident);
        self.count_steps(self.lambda_parameters.len())?;
        let mut parameters = self.lambda_parameters.iter().rev();
        if let Some((_, label)) = parameters.find(|(own, _)| self.same_name(own, &name)) {
            return Ok(Some(Meaning::LambdaParameter(label.clone())));
        }
        for (depth, scope) in self.scopes.iter().enumerate().rev() {
            if let Some(meaning) = self.meaning_in(scope, depth, ident, &name)? {
                return Ok(Some(meaning));
            }
        }
        let whole_row = self
            .relations_named(&name)
            .next()
            .filter(|_| self.features.binding.has_whole_row_references);
        Ok(whole_row.map(|(_, relation)| Meaning::WholeRow(relation)))
    }

    fn meaning_in(
        &self,
        scope: &Scope,
        depth: usize,
        ident: &Ident,
        name: &str,
    ) -> Result<Option<Meaning>> {
        let output = || {
            let position = self.find_output(&scope.outputs, ident)?;
            Ok(position.map(|position| Meaning::Output { depth, position }))
        };
        if scope.aliases == AliasVisibility::BeforeColumns {
            self.count_steps(scope.grouped.len())?;
            if let Some(column) =
                scope.grouped.iter().find(|column| self.same_name(self.column_name(**column), name))
            {
                return Ok(Some(Meaning::Field(Field { column: *column, fallbacks: Vec::new() })));
            }
            if let Some(output) = output()? {
                return Ok(Some(output));
            }
        }
        let fields = scope.seen_fields();
        let mut found = self.fields_named(fields, name)?;
        match (found.next(), found.next(), scope.seen_relations()) {
            (Some(only), None, _) => Ok(Some(Meaning::Field(fields[only].clone()))),
            (Some(first), Some(second), _) => {
                let positions = [first, second].into_iter().chain(found);
                Err(self.ambiguous_column(ident, positions.map(|position| fields[position].column)))
            }
            (None, _, [only]) if self.is_rowid(*only, name) => Ok(Some(Meaning::RowId(*only))),
            (None, _, _) if scope.aliases == AliasVisibility::AfterColumns => output(),
            (None, _, _)
                if scope.inner_aliases != AliasVisibility::Hidden
                    && depth + 1 < self.scopes.len() =>
            {
                output()
            }
            (None, _, _) => Ok(None),
        }
    }

    /// The positions of those of `fields` that are called `name`.
    pub(super) fn fields_named(
        &self,
        fields: &[Field],
        name: &str,
    ) -> Result<impl Iterator<Item = usize>> {
        self.count_steps(fields.len() + 1)?;
        Ok((0..fields.len())
            .filter(move |at| self.same_name(self.column_name(fields[*at].column), name)))
    }

    /// The relations in sight that are called `name`, innermost first, each with its scope's depth.
    fn relations_named(&self, name: &str) -> impl Iterator<Item = (usize, RelationId)> {
        let scopes = self.scopes.iter().enumerate().rev();
        let in_sight = scopes
            .flat_map(|(depth, scope)| scope.seen_relations().iter().map(move |id| (depth, *id)));
        in_sight.filter(move |(_, id)| self.same_name(&self.relations[id.0].name, name))
    }

    /// The same, for a name that may have a schema before it.
    fn relations_qualified(
        &self,
        qualifiers: &[&Ident],
        name: &Ident,
    ) -> Result<Vec<(usize, RelationId)>> {
        self.count_steps(self.scopes.iter().map(|scope| scope.relations.len()).sum())?;
        let table =
            if qualifiers.is_empty() { None } else { Some(self.find_table(qualifiers, name)) };
        let is_that_table = |id: RelationId| {
            table.is_none_or(|table| table.is_some() && self.relations[id.0].table() == table)
        };
        Ok(self.relations_named(&self.fold(name)).filter(|(_, id)| is_that_table(*id)).collect())
    }

    pub(super) fn relation_named(&self, qualifiers: &[&Ident], name: &Ident) -> Result<RelationId> {
        let found = self.relations_qualified(qualifiers, name)?;
        found.first().map(|(_, id)| *id).ok_or_else(|| self.unknown_qualifier(name))
    }

    /// `t.c`, `schema.t.c` and so on, or in Trino also `c.field`.
    pub(super) fn dotted_name(&mut self, parts: &[&Ident]) -> Result<Expr> {
        let [qualifiers @ .., relation, column] = parts else {
            return parts.first().map_or(Err(super::foreign("name")), |only| self.bare_name(only));
        };
        let candidates = self.relations_qualified(qualifiers, relation)?;
        let Some(&(innermost, first)) = candidates.first() else {
            if self.features.binding.has_row_fields && parts.len() < MAX_NAME_PARTS {
                let is_value = !qualifiers.is_empty() || self.meaning(relation)?.is_some();
                if is_value {
                    let operand = self.dotted_name(&parts[..parts.len() - 1])?;
                    return self.field(operand, column);
                }
            }
            return Err(self.unknown_qualifier(relation));
        };
        let name = self.fold(column);
        self.count_steps(candidates.iter().map(|(_, id)| self.relations[id.0].used.len()).sum())?;
        let in_reach = candidates.iter().filter(|(depth, _)| {
            *depth == innermost || self.features.binding.qualifiers_bind_outward
        });
        let columns = in_reach
            .flat_map(|(depth, id)| self.columns_of(*id).map(move |column| (*depth, column)));
        let mut found =
            columns.filter(|(_, column)| self.same_name(self.column_name(*column), &name));
        match (found.next(), found.next()) {
            (Some((depth, one)), Some((other_depth, other))) if depth == other_depth => {
                Err(self.ambiguous_column(column, [one, other].into_iter()))
            }
            (Some((_, found)), _) => Ok(self.read(found)),
            (None, _) if self.is_rowid(first, &name) => {
                Ok(Expr::new(ExprKind::RowId(first), TypeKind::Integer))
            }
            (None, _) => Err(self.unknown_column(Some(first), column)),
        }
    }

    /// A restricted table has none: the gaps between them would count hidden rows.
    fn is_rowid(&self, relation: RelationId, name: &str) -> bool {
        self.features.binding.has_rowid
            && ["rowid", "oid", "_rowid_"].iter().any(|own| own.eq_ignore_ascii_case(name))
            && self.relations[relation.0]
                .table()
                .is_some_and(|id| !self.catalog[id].is_restricted())
    }

    pub(super) fn whole_row(&mut self, id: RelationId) -> Expr {
        let relation = &mut self.relations[id.0];
        if matches!(relation.source, Source::Function(_)) && relation.used.len() == 1 {
            return self.read(ColumnRef { relation: id, position: 0 });
        }
        relation.used.fill(true);
        Expr::new(ExprKind::WholeRow(id), TypeKind::Other)
    }

    /// An alias is printed as a label that no column has, so the engine can only find this output.
    fn read_output(&mut self, depth: usize, position: usize) -> Expr {
        let scope = &self.scopes[depth];
        let output = &scope.outputs[position];
        let is_own_column = !output.is_aliased
            && !scope.relations.is_empty()
            && self.features.binding.column_naming != ColumnNaming::Position;
        if is_own_column && output.expr.as_column().is_some() {
            return output.expr.clone();
        }
        let label = self.generated_label(&output.name, format_args!("{depth}_{position}"));
        let is_outer = depth + 1 < self.scopes.len();
        let output = &mut self.scopes[depth].outputs[position];
        output.label.clone_from(&label);
        Expr::new(
            ExprKind::Output(OutputRef { position, is_outer, label: Some(label) }),
            output.expr.data_type,
        )
    }
}

/// A catalog, a schema, a table, a column, and fields inside fields.
const MAX_NAME_PARTS: usize = 16;
