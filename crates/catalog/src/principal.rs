/// Who is asking. Only a credential or the operator's own flags make one, so it cannot be
/// deserialised from a request.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Principal {
    /// The name that the query log records: a key's name, a token's subject, or `local`.
    pub caller: String,
    pub tenant: Option<String>,
    /// `:user` in row filters.
    pub user: Option<String>,
    /// The operator of this machine, who needs no credential and has no rate limit.
    pub is_local: bool,
}

impl Principal {
    /// The local operator, acting as `tenant` if there is one.
    pub fn local(tenant: Option<String>) -> Self {
        Self { caller: "local".to_owned(), tenant, user: None, is_local: true }
    }

    /// A caller whose credential has been verified.
    pub fn authenticated(caller: String, tenant: Option<String>, user: Option<String>) -> Self {
        Self { caller, tenant, user, is_local: false }
    }
}
