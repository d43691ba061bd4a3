//! Whether row security limits what the role reads from each table and view. In doubt, it does not.

use std::collections::HashMap;

use askql_catalog::{RowSecurity, TableKind};

use super::scan::{Oid, Relation, Scan};

pub(super) fn of_each(scan: &Scan) -> HashMap<Oid, RowSecurity> {
    let mut known = HashMap::with_capacity(scan.relations.len());
    // A view is judged once all that it reads has been. One that reads itself never is.
    let mut waiting_on: HashMap<Oid, usize> = HashMap::new();
    let mut readers: HashMap<Oid, Vec<Oid>> = HashMap::new();
    let mut ready = Vec::new();
    for (&oid, relation) in &scan.relations {
        let inputs = relation.inputs.iter().flatten();
        for input in inputs.filter(|input| scan.relations.contains_key(input)) {
            readers.entry(*input).or_default().push(oid);
            *waiting_on.entry(oid).or_default() += 1;
        }
        if !waiting_on.contains_key(&oid) {
            ready.push(oid);
        }
    }
    while let Some(oid) = ready.pop() {
        let relation = &scan.relations[&oid];
        let security = match relation.kind.is_view() {
            true => of_view(relation, &known),
            false => of_table(relation, scan),
        };
        known.insert(oid, security);
        for reader in readers.remove(&oid).unwrap_or_default() {
            let left = waiting_on.entry(reader).or_default();
            *left -= 1;
            if *left == 0 {
                ready.push(reader);
            }
        }
    }
    known
}

fn of_table(table: &Relation, scan: &Scan) -> RowSecurity {
    let is_secured = |oid: &Oid| scan.relations.get(oid).is_some_and(|it| it.has_row_security);
    RowSecurity::Bypassed(match table.has_row_security {
        true if scan.bypasses_row_security => "the role is a superuser or has BYPASSRLS",
        true if table.exempts_the_role => "the role owns it, and it lacks FORCE ROW LEVEL SECURITY",
        true => return RowSecurity::Applies,
        false if scan.ancestors(table).iter().any(is_secured) => {
            "its parent's policies do not apply when it is read directly"
        }
        false => return RowSecurity::Off,
    })
}

fn of_view(view: &Relation, known: &HashMap<Oid, RowSecurity>) -> RowSecurity {
    let of_input = |input: &Option<Oid>| input.and_then(|oid| known.get(&oid).copied());
    let inputs: Vec<_> = view.inputs.iter().map(|it| of_input(it).unwrap_or_default()).collect();
    RowSecurity::Bypassed(if inputs.iter().all(|input| *input == RowSecurity::Off) {
        return RowSecurity::Off;
    } else if view.kind == TableKind::MaterializedView {
        "a materialised view is a copy that has no policies"
    } else if !view.is_security_invoker {
        "the view lacks security_invoker, so it reads as its owner"
    } else if view.inputs.contains(&None) {
        "the view calls a function that could read past it"
    } else if inputs.iter().any(|input| *input != RowSecurity::Applies) {
        "the view reads a table or view that is not covered"
    } else {
        return RowSecurity::Applies;
    })
}
