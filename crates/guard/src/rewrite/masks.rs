//! Replaces the stored values that callers may not see as they are, before anything can read them.

use askql_catalog::{TypeKind, VisibleColumn};

use super::table_subqueries::get_table_select;
use crate::ast::{BoundStatement, Expr, TypeName};

pub(super) fn apply_masks(statement: &mut BoundStatement) {
    let text_type = statement.catalog.dialect().features().types.mask_cast_type;
    for relation in &mut statement.relations {
        let Some((table, select)) = relation.table().zip(get_table_select(relation)) else {
            continue;
        };
        for output in &mut select.outputs {
            if let Some(column) = output.expr.as_column() {
                let column = &statement.catalog[table].columns[column.position];
                mask_value(&mut output.expr, column, text_type);
            }
        }
    }
}

/// `text_type` is `None` where a value needs no cast to be text.
fn mask_value(value: &mut Expr, column: &VisibleColumn, text_type: Option<&str>) {
    match (column.mask, text_type) {
        (Some(mask), None) => *value = Expr::from_string(mask.text()),
        (Some(mask), Some(text_type)) => {
            let target = TypeName::from_keyword(text_type);
            *value = Expr::from_string(mask.text()).cast(target, TypeKind::Text);
        }
        (None, Some(_)) if column.is_cast_to_text => {
            let mut target = TypeName::from_keyword(column.type_name.trim_end_matches("[]"));
            target.modifiers.is_array = column.kind == TypeKind::Array;
            *value = value.take().cast(target, column.kind);
        }
        (None, _) => {}
    }
}
