//! Function calls and their windows.

pub use askql_dialect::FunctionKind;

use super::{Expr, OrderKey, TypeName};

/// A function call, or a keyword form such as `EXTRACT(YEAR FROM x)` or `CURRENT_DATE`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Call {
    /// In lower case, with no schema.
    pub name: String,
    pub callee: Callee,
    pub kind: FunctionKind,
    pub is_distinct: bool,
    pub args: Vec<Expr>,
    /// One for each argument, or none if all are positional.
    pub argument_prefixes: Vec<ArgumentPrefix>,
    /// An `ORDER BY` inside the parentheses.
    pub order_by: Vec<OrderKey>,
    /// The clauses before the closing parenthesis.
    pub clauses: Vec<CallClause>,
    /// It has no parentheses, like `CURRENT_DATE`.
    pub is_bare: bool,
    pub within_group: Vec<OrderKey>,
    pub filter: Option<Expr>,
    pub ignores_nulls: bool,
    pub over: Option<Window>,
}

/// The function that a call was resolved to.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Callee {
    /// The engine resolves the bare name: it has no schema for built-ins, its grammar knows the
    /// name, or the policy allows every function of that name.
    #[default]
    Unqualified,
    /// A function in the engine's own schema.
    Builtin,
    /// A function of the user's or of an extension, by its stored name.
    UserDefined { schema: String, name: String },
}

/// What separates an argument from the one before it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ArgumentPrefix {
    Positional,
    /// The `FROM` of `SUBSTRING(x FROM 2)`.
    Keywords(Vec<&'static str>),
    /// `name => value`.
    Name(String),
    /// The argument is the value of the JSON key before it.
    JsonValue,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CallClause {
    Separator(String),
    Limit(u64),
    /// `NULL ON NULL` or `ABSENT ON NULL`.
    OnNull {
        is_absent: bool,
    },
    Returning(TypeName),
    OnOverflowError,
    OnOverflowTruncate {
        filler: Option<String>,
        with_count: bool,
    },
    /// The `COLUMNS` of `JSON_TABLE`.
    Columns(Vec<JsonTableColumn>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum JsonTableColumn {
    Ordinality {
        label: String,
    },
    Value {
        label: String,
        type_name: Box<TypeName>,
        path: String,
        tests_existence: bool,
        on_empty: Option<JsonFallback>,
        on_error: Option<JsonFallback>,
    },
    Nested {
        path: String,
        columns: Vec<Self>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum JsonFallback {
    Null,
    Error,
    Default(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Window {
    /// The named window that this one is, or extends.
    pub base: Option<String>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderKey>,
    pub frame: Option<Frame>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub units: &'static str,
    pub start: FrameBound,
    pub end: Option<FrameBound>,
    pub exclusion: Option<&'static str>,
}

/// An offset and `PRECEDING`, or with no offset the whole of a bound such as `CURRENT ROW`.
#[derive(Debug, Clone, PartialEq)]
pub struct FrameBound {
    pub offset: Option<Expr>,
    pub words: &'static str,
}

impl Call {
    /// Whether it folds a group into one value, as an aggregate with `OVER` does not.
    pub fn is_aggregate(&self) -> bool {
        self.kind == FunctionKind::Aggregate && self.over.is_none()
    }

    /// Whether the name alone tells what it does: it was not resolved to a user's or an extension's.
    pub fn is_builtin(&self) -> bool {
        !matches!(self.callee, Callee::UserDefined { .. })
    }

    /// Whether an argument follows a keyword or a name.
    pub fn has_prefixed_arguments(&self) -> bool {
        !self.argument_prefixes.is_empty()
    }
}
