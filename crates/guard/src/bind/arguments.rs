//! A call's arguments, some of which are keywords or follow them.

use askql_catalog::TypeKind;
use sqlparser::ast::{self as syntax, FunctionArg, FunctionArgExpr, FunctionArgOperator, Ident};

use super::{Binder, Result, at, foreign, split_name};
use crate::ast::{ArgumentPrefix, Call, Expr, ExprKind};
use crate::parse::{excerpt, list_argument_keywords, unsupported};

const UNITS: &str = "YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND YEARS MONTHS WEEKS DAYS HOURS \
    MINUTES SECONDS MILLISECOND MILLISECONDS MICROSECOND MICROSECONDS EPOCH DOW DOY ISODOW ISOYEAR \
    JULIAN DECADE CENTURY MILLENNIUM TIMEZONE TIMEZONE_HOUR TIMEZONE_MINUTE DAY_OF_MONTH \
    DAY_OF_WEEK DAY_OF_YEAR YEAR_OF_WEEK YOW YEAR_MONTH DAY_HOUR DAY_MINUTE DAY_SECOND \
    DAY_MICROSECOND HOUR_MINUTE HOUR_SECOND HOUR_MICROSECOND MINUTE_SECOND MINUTE_MICROSECOND \
    SECOND_MICROSECOND";
const CHARACTER_SETS: &str = "utf8mb4 utf8mb3 utf8 utf16 utf32 ucs2 latin1 latin2 ascii binary \
    cp1250 cp1251 gbk gb18030 big5 sjis ujis euckr";

impl<'a> Binder<'a> {
    pub(super) fn arguments(&mut self, written: &'a [FunctionArg], call: &mut Call) -> Result<()> {
        for argument in written {
            let (prefix, value) = match argument {
                FunctionArg::Unnamed(value) => (ArgumentPrefix::Positional, value),
                // The grammar's hook names an argument by the fixed words before it.
                FunctionArg::Named { name, arg, operator: FunctionArgOperator::Space } => {
                    let keywords =
                        list_argument_keywords(name).ok_or_else(|| foreign("argument"))?;
                    (ArgumentPrefix::Keywords(keywords), arg)
                }
                FunctionArg::ExprNamed {
                    name: syntax::Expr::Identifier(name),
                    arg,
                    operator: FunctionArgOperator::RightArrow | FunctionArgOperator::Assignment,
                } => (ArgumentPrefix::Name(self.fold(name).into_owned()), arg),
                FunctionArg::ExprNamed {
                    name: key,
                    arg,
                    operator: FunctionArgOperator::Colon | FunctionArgOperator::Value,
                } => {
                    push(call, ArgumentPrefix::Positional, self.expr(key)?);
                    (ArgumentPrefix::JsonValue, arg)
                }
                _ => return Err(foreign("argument")),
            };
            self.argument(value, prefix, call)?;
        }
        Ok(())
    }

    fn argument(
        &mut self,
        value: &'a FunctionArgExpr,
        prefix: ArgumentPrefix,
        call: &mut Call,
    ) -> Result<()> {
        let expr = match value {
            FunctionArgExpr::Expr(expr) => match (expr, keywords_for(call, &prefix)) {
                (syntax::Expr::Identifier(ident), Some(keywords)) => keyword(ident, keywords)?,
                _ => self.expr(expr)?,
            },
            FunctionArgExpr::Wildcard if call.name == "count" => {
                Expr::new(ExprKind::Word("*"), TypeKind::Other)
            }
            FunctionArgExpr::QualifiedWildcard(name) if call.name == "row" => {
                let (last, qualifiers) = split_name(name)?;
                let columns = self.columns_of(self.relation_named(&qualifiers, last)?);
                for column in columns {
                    self.count_columns(1)?;
                    push(call, ArgumentPrefix::Positional, self.read(column));
                }
                return Ok(());
            }
            FunctionArgExpr::QualifiedWildcard(name) => self.starred_row(name)?,
            FunctionArgExpr::Wildcard | FunctionArgExpr::WildcardWithOptions(_) => {
                return Err(unsupported(
                    &format!("* as an argument of {}", excerpt(&call.name)),
                    "name a column",
                ));
            }
        };
        push(call, prefix, expr);
        Ok(())
    }
}

fn push(call: &mut Call, prefix: ArgumentPrefix, arg: Expr) {
    if prefix != ArgumentPrefix::Positional || call.has_prefixed_arguments() {
        call.argument_prefixes.resize(call.args.len(), ArgumentPrefix::Positional);
        call.argument_prefixes.push(prefix);
    }
    call.args.push(arg);
}

/// The words that the next argument must be one of, if it is a keyword.
fn keywords_for(call: &Call, prefix: &ArgumentPrefix) -> Option<&'static str> {
    match (call.name.as_str(), call.args.len()) {
        ("convert" | "char", _) if matches!(prefix, ArgumentPrefix::Keywords(words) if *words == ["USING"]) => {
            Some(CHARACTER_SETS)
        }
        ("extract" | "timestampadd" | "timestampdiff", 0) => Some(UNITS),
        ("get_format", 0) => Some("DATE TIME DATETIME TIMESTAMP"),
        ("normalize", 1) => Some("NFC NFD NFKC NFKD"),
        _ => None,
    }
}

fn keyword(ident: &Ident, keywords: &'static str) -> Result<Expr> {
    let found = keywords.split(' ').find(|word| word.eq_ignore_ascii_case(&ident.value));
    found.map(|word| Expr::new(ExprKind::Word(word), TypeKind::Other)).ok_or_else(|| {
        let examples: Vec<_> = keywords.split(' ').take(8).collect();
        let hint = format!("use a word such as {}", examples.join(", "));
        at(unsupported(&format!("\"{}\" here", excerpt(&ident.value)), &hint), ident)
    })
}
