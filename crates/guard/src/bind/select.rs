//! One `SELECT`: its list, and its clauses up to `WINDOW`.

use askql_dialect::features::AliasVisibility;
use sqlparser::ast::{
    self as syntax, GroupByExpr, GroupByWithModifier, SelectFlavor, SelectItem,
    SelectItemQualifiedWildcardKind, WildcardAdditionalOptions,
};

use super::scope::{is_printable, is_same_label};
use super::{
    Binder, MAX_NAME_BYTES, Result, deny, deny_empty, deny_foreign, foreign, split_name, within,
};
use crate::ast::{Distinct, Expr, ProjectionItem, Select};
use crate::limits::MAX_OUTPUTS;
use crate::parse::{not_select, placed, unsupported};
use crate::{Code, Rejection};

impl<'a> Binder<'a> {
    /// Binds into the innermost scope, which must be a new one.
    pub(super) fn select(&mut self, written: &'a syntax::Select) -> Result<Select> {
        let syntax::Select {
            select_token,
            distinct,
            projection,
            into,
            from,
            selection,
            group_by,
            having,
            named_window,
            qualify,
            top,
            exclude,
            lateral_views,
            prewhere,
            connect_by,
            cluster_by,
            distribute_by,
            sort_by,
            value_table_mode,
            flavor,
            // Hints change the plan and never the rows, so they are dropped.
            optimizer_hints: _,
            select_modifiers: _,
            top_before_distinct: _,
            window_before_qualify: _,
        } = written;
        if into.is_some() {
            return Err(not_select("SELECT INTO writes its result"));
        }
        deny(
            qualify.is_some(),
            "QUALIFY",
            "compute the window in a subquery and filter outside it",
        )?;
        let has_foreign_clause = top.is_some()
            || exclude.is_some()
            || prewhere.is_some()
            || value_table_mode.is_some()
            || *flavor != SelectFlavor::Standard
            || lateral_views.len() + connect_by.len() + cluster_by.len() > 0
            || distribute_by.len() + sort_by.len() > 0;
        deny_foreign(has_foreign_clause, "SELECT")?;

        let mut select = Select { from: self.from(from)?, ..Select::default() };
        self.scope().outputs = self.outputs(projection, select_token.0.span.start)?;
        select.filter =
            self.condition(selection.as_ref(), self.features.binding.aliases_in_where)?;
        self.group_by(group_by, &mut select)?;
        select.having = self.condition(having.as_ref(), self.features.binding.aliases_in_having)?;
        self.scope().grouped.clear();
        self.scope().aliases = AliasVisibility::Hidden;
        select.windows = self.named_windows(named_window)?;
        select.distinct = match distinct {
            None | Some(syntax::Distinct::All) => Distinct::No,
            Some(syntax::Distinct::Distinct) => Distinct::Rows,
            Some(syntax::Distinct::On(keys)) => {
                let hint = "keep the rows whose row_number() OVER (PARTITION BY the keys) is 1";
                deny(!self.features.syntax.has_distinct_on, "DISTINCT ON", hint)?;
                deny_empty(keys, "DISTINCT ON")?;
                Distinct::On(keys.iter().map(|key| self.sort_key(key)).collect::<Result<_>>()?)
            }
        };
        select.outputs = std::mem::take(&mut self.scope().outputs);
        Ok(select)
    }

    fn condition(
        &mut self,
        condition: Option<&'a syntax::Expr>,
        aliases: AliasVisibility,
    ) -> Result<Option<Expr>> {
        self.scope().aliases = aliases;
        condition.map(|condition| self.expr(condition)).transpose()
    }

    fn group_by(&mut self, group_by: &'a GroupByExpr, select: &mut Select) -> Result<()> {
        let (keys, modifiers) = match group_by {
            GroupByExpr::Expressions(keys, modifiers) => (keys, modifiers),
            GroupByExpr::All(_) => return Err(unsupported("GROUP BY ALL", "list the columns")),
        };
        select.with_rollup = match modifiers.as_slice() {
            [] => false,
            [GroupByWithModifier::Rollup] => true,
            _ => return Err(foreign("GROUP BY")),
        };
        self.scope().aliases = self.features.binding.aliases_in_group_by;
        select.group_by = keys.iter().map(|key| self.group_key(key)).collect::<Result<_>>()?;
        if self.features.binding.aliases_in_having == AliasVisibility::BeforeColumns {
            self.scope().grouped = select.group_by.iter().filter_map(Expr::as_column).collect();
        }
        Ok(())
    }

    fn outputs(
        &mut self,
        items: &'a [SelectItem],
        select: sqlparser::tokenizer::Location,
    ) -> Result<Vec<ProjectionItem>> {
        let mut outputs = Vec::with_capacity(items.len());
        let mut spans = None;
        for (position, item) in items.iter().enumerate() {
            match item {
                SelectItem::UnnamedExpr(written) => {
                    let expr = self.list_item(written, &mut outputs)?;
                    let name =
                        self.output_name(written, &expr, outputs.len()).unwrap_or_else(|| {
                            let source = &self.annotations.source;
                            let spans = spans.get_or_insert_with(|| source.select_items(select));
                            self.name_from_text(
                                spans.get(position).map_or("", |span| source.slice(*span)),
                            )
                        });
                    self.push_output(&mut outputs, expr, name, false)?;
                }
                SelectItem::ExprWithAlias { expr, alias } => {
                    let expr = self.list_item(expr, &mut outputs)?;
                    self.push_output(&mut outputs, expr, self.fold(alias).into_owned(), true)?;
                }
                SelectItem::Wildcard(options) => self.star(options, &mut outputs)?,
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(name),
                    options,
                ) => {
                    deny_star_options(options)?;
                    let (last, qualifiers) = split_name(name)?;
                    for column in self.columns_of(self.relation_named(&qualifiers, last)?) {
                        let (expr, name) = (self.read(column), self.column_name(column).to_owned());
                        self.push_output(&mut outputs, expr, name, false)?;
                    }
                }
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::Expr(_), _) => {
                    return Err(unsupported(
                        "expanding a value with .*",
                        "put the function in FROM, and select from its alias",
                    ));
                }
                SelectItem::ExprWithAliases { expr: _, aliases: _ } => {
                    return Err(foreign("alias"));
                }
            }
        }
        Ok(outputs)
    }

    /// The scope holds the `earlier` items meanwhile, for aliases and for hints about them.
    fn list_item(
        &mut self,
        item: &'a syntax::Expr,
        earlier: &mut Vec<ProjectionItem>,
    ) -> Result<Expr> {
        self.scope().inner_aliases = self.features.binding.aliases_in_select_list;
        std::mem::swap(&mut self.scope().outputs, earlier);
        let bound = self.expr(item)?;
        std::mem::swap(&mut self.scope().outputs, earlier);
        self.scope().inner_aliases = AliasVisibility::Hidden;
        Ok(bound)
    }

    fn star(
        &mut self,
        options: &WildcardAdditionalOptions,
        outputs: &mut Vec<ProjectionItem>,
    ) -> Result<()> {
        deny_star_options(options)?;
        if self.scope().relations.is_empty() {
            let refusal = Rejection::new(Code::SyntaxError, "SELECT * needs a FROM");
            return Err(placed(refusal, options.wildcard_token.0.span.start));
        }
        self.push_fields(outputs)
    }

    /// Appends an output for each field of the innermost scope.
    pub(super) fn push_fields(&mut self, outputs: &mut Vec<ProjectionItem>) -> Result<()> {
        for field in self.scope().fields.clone() {
            let (expr, name) =
                (self.read_field(&field)?, self.column_name(field.column).to_owned());
            self.push_output(outputs, expr, name, false)?;
        }
        Ok(())
    }

    pub(super) fn push_output(
        &mut self,
        outputs: &mut Vec<ProjectionItem>,
        expr: Expr,
        name: String,
        is_aliased: bool,
    ) -> Result<()> {
        within(outputs.len() + 1, MAX_OUTPUTS, "columns in one select list")?;
        self.count_columns(1 + name.len() / MAX_NAME_BYTES)?;
        let mut label = self.column_label(&name, outputs.iter().map(|output| &output.label))?;
        // In ORDER BY, Trino would read `orders.id` as a field of a result column called `orders`.
        let in_reach = self.scopes.iter().flat_map(|scope| &scope.relations);
        let shadows_a_relation = self.features.binding.has_row_fields
            && in_reach.map(|id| &self.relations[id.0].label).any(|own| is_same_label(own, &label));
        let renames_a_column = self.features.binding.aliases_capture_merged_columns
            && expr.as_column().is_some_and(|own| !self.same_name(self.column_name(own), &name));
        if shadows_a_relation || renames_a_column {
            label = self.generated_label(&name, format_args!("c{}", outputs.len()));
        }
        outputs.push(ProjectionItem { expr, name, label, is_aliased });
        Ok(())
    }

    /// `name` itself if it can be a label and none of the `earlier` labels is like it.
    pub(super) fn column_label<'l>(
        &self,
        name: &str,
        mut earlier: impl ExactSizeIterator<Item = &'l String>,
    ) -> Result<String> {
        let position = earlier.len();
        self.count_steps(position)?;
        let is_taken = earlier.any(|label| {
            if self.features.binding.folds_unquoted_names {
                label == name
            } else {
                is_same_label(label, name)
            }
        });
        Ok(if is_printable(name) && !is_taken {
            name.to_owned()
        } else {
            self.generated_label(name, position)
        })
    }
}

fn deny_star_options(options: &WildcardAdditionalOptions) -> Result<()> {
    let WildcardAdditionalOptions {
        wildcard_token: _,
        opt_ilike,
        opt_exclude,
        opt_except,
        opt_replace,
        opt_rename,
        opt_alias,
    } = options;
    let chooses = opt_ilike.is_some() || opt_exclude.is_some() || opt_except.is_some();
    deny_foreign(
        chooses || opt_replace.is_some() || opt_rename.is_some() || opt_alias.is_some(),
        "*",
    )
}
