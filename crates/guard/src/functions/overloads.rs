//! PostgreSQL's choice between a built-in function or operator and an extension's overload of it.
//!
//! A name that is qualified with `pg_catalog` skips `min(citext)`. An unqualified one can reach a
//! user's function. So the guard resolves the call itself wherever the arguments' types decide it.

use askql_catalog::{Overload, VisibleCatalog};

use super::argument_type::{ArgumentType, TypeInference};
use crate::Rejection;
use crate::ast::{BoundStatement, Expr, ExprKind, Operator, Part, TypeName};
use crate::parse::unsupported;

pub(crate) enum Resolution<'a> {
    /// No overload of an extension can take the arguments.
    Builtin,
    /// The engine would choose this one. Once each argument has its parameter's type, no other
    /// function in that schema can be chosen.
    Extension { overload: &'a Overload, needs_cast: Vec<bool> },
    /// Only the engine can tell. Unless `has_extension_type`, every argument's type is built in.
    Undecided { has_extension_type: bool },
}

/// Resolves the function or operator `name` among the overloads in `schema`, or on the search path.
pub(crate) fn resolve_overload<'a>(
    inference: &TypeInference<'a>,
    schema: Option<&str>,
    name: &str,
    arguments: &[&Expr],
) -> Resolution<'a> {
    let whole = inference.catalog.whole();
    let mut candidates: Vec<_> = (whole.extensions.overloads.iter())
        .filter(|it| it.name == name)
        .filter(|it| schema.map_or(whole.search_path.contains(&it.schema), |own| own == it.schema))
        .filter(|it| (it.required_count..=it.parameters.len()).contains(&arguments.len()))
        .collect();
    if candidates.is_empty() {
        return Resolution::Builtin;
    }
    let declared: Vec<_> = arguments.iter().map(|it| inference.infer_type(it)).collect();
    let types: Vec<_> = declared.iter().map(|it| it.to_base_type(inference.catalog)).collect();
    candidates.retain(|overload| is_viable(inference.catalog, overload, &types));
    if candidates.is_empty() {
        return Resolution::Builtin;
    }
    let has_extension_type = types.iter().any(|it| !it.is_builtin(whole.dialect));
    let is_operator = !name.starts_with(char::is_alphabetic);
    match find_exact_match(&candidates, &types, is_operator, has_extension_type) {
        Some(overload) => {
            let pairs = declared.iter().zip(&overload.parameters);
            let needs_cast = pairs.map(|(own, (_, expected))| own.get_name() != Some(expected));
            Resolution::Extension { overload, needs_cast: needs_cast.collect() }
        }
        None => Resolution::Undecided { has_extension_type },
    }
}

/// Casts each of `arguments` that `needs_cast` to the type of its parameter in `overload`.
pub(crate) fn cast_arguments(arguments: &mut [Expr], overload: &Overload, needs_cast: &[bool]) {
    let parameters = overload.parameters.iter().zip(needs_cast);
    for (argument, ((schema, name), needs_cast)) in arguments.iter_mut().zip(parameters) {
        let is_quantified =
            matches!(argument.kind, ExprKind::Prefix { operator: "ANY" | "ALL", .. });
        if *needs_cast && !is_quantified {
            let (target, data_type) =
                (TypeName::from_qualified_name(schema, name), argument.data_type);
            *argument = argument.take().cast(target, data_type);
        }
    }
}

fn is_viable(catalog: &VisibleCatalog, overload: &Overload, types: &[ArgumentType]) -> bool {
    let dialect = catalog.dialect();
    let is_builtin_schema =
        |schema: &str| dialect.features().binding.builtin_schema == Some(schema);
    let pairs = || types.iter().zip(&overload.parameters);
    let is_accepted = |(own, (schema, expected)): (&ArgumentType, &(String, String))| {
        let casts = catalog.whole().extensions.implicit_casts.iter();
        let mut sources = casts.filter(|(_, target)| target == expected).map(|it| &it.0);
        match own {
            ArgumentType::Literal | ArgumentType::Unknown => true,
            ArgumentType::Builtin => {
                is_builtin_schema(schema)
                    || sources.any(|it| ArgumentType::Named(it.clone()).is_builtin(dialect))
            }
            ArgumentType::Named(name) => {
                name == expected || expected.starts_with("any") || sources.any(|it| it == name)
            }
        }
    };
    // For a literal, the engine prefers a built-in type to an extension's.
    let mut for_extension =
        pairs().filter(|(_, (schema, _))| !is_builtin_schema(schema)).peekable();
    let is_reached = for_extension.peek().is_none()
        || for_extension.any(|(own, _)| *own != ArgumentType::Literal);
    is_reached && pairs().all(is_accepted)
}

/// The candidate whose parameters have the types of all arguments but the untyped literals.
fn find_exact_match<'a>(
    candidates: &[&'a Overload],
    types: &[ArgumentType],
    is_operator: bool,
    has_extension_type: bool,
) -> Option<&'a Overload> {
    let find_unique = |accepts_literal: &dyn Fn(&str) -> bool| {
        let mut matches = candidates.iter().filter(|overload| {
            types.iter().zip(&overload.parameters).all(|(own, (_, expected))| match own {
                ArgumentType::Literal => accepts_literal(expected),
                _ => own.get_name() == Some(expected),
            })
        });
        matches.next().copied().filter(|_| matches.next().is_none())
    };
    // An operator's literal first takes the type of the other operand.
    let other_operand = types.iter().find_map(ArgumentType::get_name).filter(|_| is_operator);
    find_unique(&|expected| other_operand.is_some_and(|it| it == expected)).or_else(|| {
        // No built-in has a parameter of an extension's type, so none matches as many arguments.
        let unique = find_unique(&|_| true).or_else(|| find_unique(&|expected| expected == "text"));
        unique.filter(|_| has_extension_type)
    })
}

/// Whether the symbol could reach an operator of the user's that the policy does not allow.
pub(crate) fn is_overloaded_by_user(catalog: &VisibleCatalog, symbol: &str) -> bool {
    let has_symbol = |symbols: &[String]| symbols.iter().any(|own| own == symbol);
    has_symbol(&catalog.whole().operators) && !has_symbol(catalog.allowed_functions())
}

/// Fails if a symbol must be qualified, to exclude a user's operator, and its schema is not known.
pub(crate) fn check_operators(tree: &BoundStatement) -> Result<(), Rejection> {
    if tree.catalog.whole().operators.is_empty() {
        return Ok(());
    }
    let (inference, mut undecided) = (TypeInference::for_tree(tree), None);
    tree.walk_all(&mut |part| {
        let Part::Expr(expr) = part else { return };
        let (symbol, operands) = match &expr.kind {
            ExprKind::Binary { operator: Operator::Builtin(_), .. } => return,
            ExprKind::Binary { left, operator, right } => (operator.text(), vec![&**left, right]),
            ExprKind::Prefix { operator, operand } => (*operator, vec![&**operand]),
            _ => return,
        };
        if is_overloaded_by_user(&tree.catalog, symbol)
            && let Resolution::Undecided { has_extension_type: true } =
                resolve_overload(&inference, None, symbol, &operands)
        {
            undecided = Some(symbol);
        }
    });
    undecided.map_or(Ok(()), |symbol| Err(reject_undecided(&format!("the operator {symbol}"))))
}

/// The refusal for a call that the guard cannot resolve and must not leave to the engine.
pub(crate) fn reject_undecided(callee: &str) -> Rejection {
    let what = format!("{callee}, which has several overloads, on arguments of uncertain type");
    unsupported(&what, "cast each argument to the type that you mean, as in CAST(x AS text)")
}
