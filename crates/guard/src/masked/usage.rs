//! The ways to use a masked value that are refused, and the wording of the refusal.

use askql_catalog::Mask;

use crate::ast::{BoundStatement, ColumnRef, SetOperator};
use crate::{Code, Rejection};

/// Marks a value that depends on a masked column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Taint {
    /// A column of a stored table.
    pub column: ColumnRef,
    /// What computed a value from the mask's text. While it is `None`, the value shows that text.
    pub consumed_by: Option<Usage>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Where,
    Join,
    GroupBy,
    Having,
    OrderBy,
    Limit,
    Distinct,
    SetOperation(SetOperator),
    Window,
    Aggregate,
    Case,
    Expression,
    TableFunction,
    Traversal,
}

impl Taint {
    /// The taint of a value that holds both. One that was consumed takes precedence.
    pub fn merge(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).min_by_key(|taint| taint.consumed_by.is_none())
    }

    pub fn consume(self, usage: Usage) -> Self {
        // The clause around an expression says more than the expression does.
        let inner = self.consumed_by.filter(|inner| *inner != Usage::Expression);
        Self { consumed_by: inner.or(Some(usage)), ..self }
    }

    pub fn reject(self, tree: &BoundStatement, usage: Usage) -> Rejection {
        let table = tree.table(self.column.relation);
        let table_name = table.map_or("", |table| &table.name.name);
        let column = format!("{table_name}.{}", tree.column_name(self.column));
        let reason = format!(
            "{column} is masked and cannot be used in {}: every row reads {}, so the result would be meaningless",
            usage.describe(),
            Mask::Redact.text(),
        );
        let key = table.and_then(|table| {
            let key = super::keys::list_row_keys(table).next()?;
            let names = key.iter().map(|it| format!("{table_name}.{}", table.columns[*it].name));
            Some(names.collect::<Vec<_>>().join(", "))
        });
        let alternative = match (usage, key) {
            (Usage::GroupBy, Some(key)) => format!("group by {key} too, or use another column"),
            (Usage::Distinct, Some(key)) => format!("include {key} too, or leave it out"),
            (Usage::SetOperation(SetOperator::Union), _) => {
                "use UNION ALL, or leave it out".to_owned()
            }
            (Usage::Distinct | Usage::SetOperation(_), _) => "leave it out".to_owned(),
            (Usage::Join, _) => "join with ON, on other columns".to_owned(),
            _ => "use another column, if one answers the question".to_owned(),
        };
        Rejection::new(Code::MaskedColumn, reason)
            .with_hint(format!("{column} can only be selected: {alternative}"))
    }
}

impl Usage {
    fn describe(self) -> &'static str {
        match self {
            Self::Where => "WHERE",
            Self::Join => "a join condition",
            Self::GroupBy => "GROUP BY",
            Self::Having => "HAVING",
            Self::OrderBy => "ORDER BY",
            Self::Limit => "LIMIT",
            Self::Distinct => "DISTINCT",
            Self::SetOperation(SetOperator::Union | SetOperator::UnionAll) => "UNION",
            Self::SetOperation(SetOperator::Intersect | SetOperator::IntersectAll) => "INTERSECT",
            Self::SetOperation(SetOperator::Except | SetOperator::ExceptAll) => "EXCEPT",
            Self::Window => "a window's PARTITION BY or ORDER BY",
            Self::Aggregate => "an aggregate",
            Self::Case => "a CASE condition",
            Self::Expression => "a comparison or calculation",
            Self::TableFunction => "a table function",
            Self::Traversal => "SEARCH or CYCLE",
        }
    }
}
