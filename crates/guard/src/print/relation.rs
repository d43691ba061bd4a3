//! The items of `FROM`.

use askql_catalog::TableName;

use super::Printer;
use crate::ast::{RelationId, Source, TableOptions, TableSample};

impl Printer<'_> {
    pub(super) fn relation(&mut self, id: RelationId) {
        // The text is refused at the end, so there is no use in making it longer.
        if self.is_over_size_limit() {
            return;
        }
        let statement = self.statement;
        let relation = &statement[id];
        let (mut column_types, mut sample) = (&[][..], None);
        match &relation.source {
            Source::Table(table, options) => {
                sample = self.table(&statement.catalog[*table].name, options)
            }
            Source::Stored(name, options) => sample = self.table(name, options),
            Source::TableSubquery { query, table: _ } => self.subquery(query),
            Source::Cte(cte) => self.name(&statement[*cte].label),
            Source::Subquery { query, is_lateral } => {
                self.text_if(*is_lateral, "LATERAL ");
                self.subquery(query);
            }
            Source::Function(function) => {
                self.expr(&function.call);
                self.text_if(function.has_ordinality, " WITH ORDINALITY");
                column_types = &function.column_types;
            }
        }
        self.text(" AS ");
        self.name(&relation.label);
        if relation.lists_columns {
            self.each(
                " (",
                ", ",
                relation.columns.iter().enumerate(),
                |printer, (index, column)| {
                    printer.name(&column.label);
                    printer.each(" ", "", column_types.get(index), Self::type_name);
                },
            );
            self.text(")");
        }
        if let Some(TableSample { method, percentage, seed }) = sample {
            self.out.extend([" TABLESAMPLE ", method, " (", percentage, ")"]);
            seed.iter().for_each(|seed| self.out.extend([" REPEATABLE (", seed, ")"]));
        }
    }

    /// Returns the sample clause, which follows the alias.
    fn table<'o>(
        &mut self,
        name: &TableName,
        options: &'o TableOptions,
    ) -> Option<&'o TableSample> {
        self.text_if(options.is_only, "ONLY ");
        name.push_sql(&mut self.out, self.dialect);
        options.sample.as_deref()
    }
}
