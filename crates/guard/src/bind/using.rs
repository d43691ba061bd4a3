//! `USING` and `NATURAL`. They are printed as `ON`, so the engine never picks the columns, and
//! cannot pick a hidden one.

use askql_catalog::TypeKind;
use askql_dialect::features::UsingColumnOrder;
use sqlparser::ast::{Ident, ObjectName};

use super::scope::{Extent, Field};
use super::{Binder, Result, at, deny_foreign, split_name};
use crate::ast::{Expr, ExprKind, JoinKind, Literal, Operator};
use crate::parse::excerpt;
use crate::{Code, Rejection};

/// The positions among the scope's fields of a left and a right column with the same name.
type Pair = (usize, usize);

impl Binder<'_> {
    /// The left side's names begin at `start`, and the right side's at `middle`.
    pub(super) fn using(
        &mut self,
        names: &[ObjectName],
        kind: JoinKind,
        start: Extent,
        middle: Extent,
    ) -> Result<Expr> {
        let end = self.scope().fields.len();
        let mut pairs = Vec::new();
        for name in names {
            let (ident, qualifiers) = split_name(name)?;
            deny_foreign(!qualifiers.is_empty(), "USING")?;
            let left = self.join_column(ident, start.fields..middle.fields, "left")?;
            let pair = (left, self.join_column(ident, middle.fields..end, "right")?);
            if !pairs.contains(&pair) {
                pairs.push(pair);
            }
        }
        self.merge(pairs, kind, start, middle)
    }

    pub(super) fn natural(
        &mut self,
        kind: JoinKind,
        start: Extent,
        middle: Extent,
    ) -> Result<Expr> {
        let fields = &self.scopes[self.scopes.len() - 1].fields;
        let mut pairs = Vec::new();
        for field in &fields[start.fields..middle.fields] {
            let name = self.column_name(field.column);
            if self.fields_named(&fields[middle.fields..], name)?.next().is_some() {
                let ident = Ident::with_quote('"', name);
                let left = self.join_column(&ident, start.fields..middle.fields, "left")?;
                let pair = (left, self.join_column(&ident, middle.fields..fields.len(), "right")?);
                pairs.extend(Some(pair).filter(|pair| !pairs.contains(pair)));
            }
        }
        self.merge(pairs, kind, start, middle)
    }

    fn join_column(
        &self,
        ident: &Ident,
        range: std::ops::Range<usize>,
        side: &str,
    ) -> Result<usize> {
        let fields = &self.scopes[self.scopes.len() - 1].fields[range.clone()];
        let name = self.fold(ident);
        let mut found = self.fields_named(fields, &name)?;
        let (code, problem) = match (found.next(), found.next()) {
            (Some(position), None) => return Ok(range.start + position),
            // SQLite takes the leftmost.
            (Some(position), Some(_)) if self.features.binding.has_flat_from => {
                return Ok(range.start + position);
            }
            (Some(_), Some(_)) => (Code::AmbiguousColumn, "more than one column"),
            (None, _) => (Code::UnknownColumn, "no column"),
        };
        let reason = format!("the {side} side of the join has {problem} \"{}\"", excerpt(&name));
        Err(at(
            Rejection::new(code, reason).with_hint("join with ON, naming each side's column"),
            ident,
        ))
    }

    /// Replaces each pair of fields with one, and returns the condition that they are equal.
    fn merge(
        &mut self,
        mut pairs: Vec<Pair>,
        kind: JoinKind,
        start: Extent,
        middle: Extent,
    ) -> Result<Expr> {
        let order = self.features.binding.using_column_order;
        let swaps_sides = order == UsingColumnOrder::FirstAsStored && kind == JoinKind::Right;
        if order == UsingColumnOrder::FirstAsStored {
            pairs.sort_by_key(|(left, right)| if swaps_sides { *right } else { *left });
        }
        let mut fields: Vec<_> = self.scope().fields.drain(start.fields..).map(Some).collect();
        self.count_steps(fields.len())?;
        let (mut merged, mut equalities) = (Vec::new(), Vec::new());
        for (left_at, right_at) in pairs {
            let (left_at, right_at) = (left_at - start.fields, right_at - start.fields);
            let (Some(left), Some(right)) = (fields[left_at].take(), fields[right_at].take())
            else {
                continue;
            };
            let (left_value, right_value) =
                (Box::new(self.read_field(&left)?), Box::new(self.read_field(&right)?));
            let node =
                ExprKind::Binary { left: left_value, operator: Operator::Eq, right: right_value };
            equalities.push(Expr::new(node, TypeKind::Boolean));
            match order {
                UsingColumnOrder::InPlace => {
                    fields[left_at] = Some(merged_field(left, right, kind))
                }
                UsingColumnOrder::FirstAsListed | UsingColumnOrder::FirstAsStored => {
                    merged.push(merged_field(left, right, kind))
                }
            }
        }
        fields.rotate_left(if swaps_sides { middle.fields - start.fields } else { 0 });
        self.scope().fields.extend(merged.into_iter().chain(fields.into_iter().flatten()));
        let node = if equalities.is_empty() {
            ExprKind::Literal(Literal::Boolean(true))
        } else {
            ExprKind::And(equalities)
        };
        Ok(Expr::new(node, TypeKind::Boolean))
    }
}

fn merged_field(mut left: Field, right: Field, kind: JoinKind) -> Field {
    match kind {
        JoinKind::Comma | JoinKind::Cross | JoinKind::Inner | JoinKind::Left => left,
        JoinKind::Right => right,
        JoinKind::Full => {
            left.fallbacks.extend([right.column].into_iter().chain(right.fallbacks));
            left
        }
    }
}
