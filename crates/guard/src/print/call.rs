//! Function calls and windows.

use super::Printer;
use crate::ast::{
    ArgumentPrefix, Call, CallClause, Callee, FrameBound, JsonFallback, JsonTableColumn, Window,
};

impl Printer<'_> {
    pub(super) fn call(&mut self, call: &Call) {
        let Call {
            name,
            callee,
            kind: _,
            is_distinct,
            args,
            argument_prefixes,
            order_by,
            clauses,
            is_bare,
            within_group,
            filter,
            ignores_nulls,
            over,
        } = call;
        match callee {
            Callee::Unqualified => self.text(name),
            Callee::Builtin => {
                self.builtin_qualifier();
                self.text(name);
            }
            Callee::UserDefined { schema, name } => self.qualified(schema, name),
        }
        if *is_bare {
            return;
        }
        self.text(if *is_distinct { "(DISTINCT " } else { "(" });
        for (index, argument) in args.iter().enumerate() {
            let prefix = argument_prefixes.get(index).unwrap_or(&ArgumentPrefix::Positional);
            self.argument_prefix(prefix, index == 0);
            self.expr(argument);
        }
        self.order_by(" ORDER BY ", order_by);
        self.each(" ", " ", clauses, Self::call_clause);
        self.text(")");
        self.order_by(" WITHIN GROUP (ORDER BY ", within_group);
        self.text_if(!within_group.is_empty(), ")");
        filter.iter().for_each(|filter| self.enclosed(" FILTER (WHERE ", [filter], ")"));
        self.text_if(*ignores_nulls, " IGNORE NULLS");
        self.each(" OVER ", "", over, |printer, window| match window {
            // PostgreSQL cannot copy a window that has a frame, as `OVER (w)` would.
            Window { base: Some(name), partition_by, order_by, frame: None }
                if partition_by.is_empty() && order_by.is_empty() =>
            {
                printer.name(name)
            }
            _ => printer.window(window),
        });
    }

    fn argument_prefix(&mut self, prefix: &ArgumentPrefix, is_first: bool) {
        match prefix {
            ArgumentPrefix::Positional => self.text_if(!is_first, ", "),
            ArgumentPrefix::Keywords(words) => {
                self.each(" ", " ", words.iter().copied(), Self::text);
                self.text(" ");
            }
            ArgumentPrefix::Name(name) => {
                self.text_if(!is_first, ", ");
                self.name(name);
                self.text(" => ");
            }
            ArgumentPrefix::JsonValue => self.text(" : "),
        }
    }

    fn call_clause(&mut self, clause: &CallClause) {
        match clause {
            CallClause::Separator(text) => self.prefixed_string("SEPARATOR ", text),
            CallClause::Limit(count) => self.text(&format!("LIMIT {count}")),
            CallClause::OnNull { is_absent: true } => self.text("ABSENT ON NULL"),
            CallClause::OnNull { is_absent: false } => self.text("NULL ON NULL"),
            CallClause::Returning(type_name) => {
                self.text("RETURNING ");
                self.type_name(type_name);
            }
            CallClause::OnOverflowError => self.text("ON OVERFLOW ERROR"),
            CallClause::OnOverflowTruncate { filler, with_count } => {
                self.text("ON OVERFLOW TRUNCATE ");
                filler.iter().for_each(|text| self.string(text));
                self.text(if *with_count { " WITH COUNT" } else { " WITHOUT COUNT" });
            }
            CallClause::Columns(columns) => self.json_table_columns(columns),
        }
    }

    fn json_table_columns(&mut self, columns: &[JsonTableColumn]) {
        self.each("COLUMNS (", ", ", columns, |printer, column| match column {
            JsonTableColumn::Ordinality { label } => {
                printer.name(label);
                printer.text(" FOR ORDINALITY");
            }
            JsonTableColumn::Value {
                label,
                type_name,
                path,
                tests_existence,
                on_empty,
                on_error,
            } => {
                printer.name(label);
                printer.text(" ");
                printer.type_name(type_name);
                printer.text_if(*tests_existence, " EXISTS");
                printer.prefixed_string(" PATH ", path);
                printer.json_fallback(on_empty.as_ref(), " ON EMPTY");
                printer.json_fallback(on_error.as_ref(), " ON ERROR");
            }
            JsonTableColumn::Nested { path, columns } => {
                printer.prefixed_string("NESTED PATH ", path);
                printer.text(" ");
                printer.json_table_columns(columns);
            }
        });
        self.text(")");
    }

    fn json_fallback(&mut self, fallback: Option<&JsonFallback>, event: &str) {
        match fallback {
            None => return,
            Some(JsonFallback::Null) => self.text(" NULL"),
            Some(JsonFallback::Error) => self.text(" ERROR"),
            Some(JsonFallback::Default(text)) => self.prefixed_string(" DEFAULT ", text),
        }
        self.text(event);
    }

    pub(super) fn window(&mut self, window: &Window) {
        let Window { base, partition_by, order_by, frame } = window;
        self.text("(");
        base.iter().for_each(|name| self.name(name));
        self.exprs(" PARTITION BY ", partition_by);
        self.order_by(" ORDER BY ", order_by);
        if let Some(frame) = frame {
            self.out.extend([" ", frame.units, if frame.end.is_some() { " BETWEEN" } else { "" }]);
            self.each(
                "",
                " AND",
                [&frame.start].into_iter().chain(&frame.end),
                |printer, FrameBound { offset, words }| {
                    printer.exprs(" ", offset);
                    printer.out.extend([" ", words]);
                },
            );
            self.each(" ", "", frame.exclusion, Self::text);
        }
        self.text(")");
    }
}
