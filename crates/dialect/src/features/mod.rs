//! What each engine does where the engines disagree.
//!
//! A feature is named for a behaviour, never for an engine. No table implements `Default`, and none
//! inherits from another, so a new field or a new dialect does not compile until each value is given.

mod binding;
mod catalog;
mod evaluation;
mod leakproof;
mod lexical;
pub mod precedence;
mod rewrite;
mod syntax;
mod types;

pub use self::binding::{
    AliasVisibility, BindingFeatures, ColumnNaming, ConstructNames, UsingColumnOrder,
};
pub use self::catalog::CatalogFeatures;
pub use self::evaluation::{EvaluationFeatures, UngroupedColumns};
pub use self::leakproof::LeakproofFeatures;
pub use self::lexical::LexicalFeatures;
pub use self::precedence::OperatorPrecedence;
pub use self::rewrite::RewriteFeatures;
pub use self::syntax::{IntervalValue, ParserProfile, SyntaxFeatures};
pub use self::types::{IntegerSum, TypeFeatures};

/// All the feature tables of one dialect.
#[derive(Debug)]
pub struct DialectFeatures {
    pub lexical: LexicalFeatures,
    pub syntax: SyntaxFeatures,
    pub precedence: OperatorPrecedence,
    pub binding: BindingFeatures,
    pub types: TypeFeatures,
    pub evaluation: EvaluationFeatures,
    pub catalog: CatalogFeatures,
    pub rewrite: RewriteFeatures,
    pub leakproof: LeakproofFeatures,
}
