use askql_catalog::TableId;

use super::SchemaIndex;
use crate::fixture::{catalog, visible, whole_catalog};

const TABLES: &str = "audit_log: id*, action text
    tblwarehouse: id*, floor_area
    shipping_zones: id*, label text -- where couriers deliver
    customers: id*, name text, country text
    products: id*, name text, unitprice
    orders: id*, customer_id>customers, placed_on text
    lines: order_id, product_id, qty
    dept: id*, budget";

fn top(question: &str, limit: usize) -> Vec<String> {
    let catalog = catalog(TABLES);
    let ranked = SchemaIndex::new(&catalog).rank(question, limit, &[]);
    ranked.into_iter().map(|id| catalog[id].name.name.clone()).collect()
}

#[test]
fn a_table_is_found_by_any_form_of_its_words() {
    for (question, table) in [
        ("How many customers are there?", "customers"),
        ("Count our clients", "customers"),
        ("Who is from Brazil?", "customers"),
        ("What is the highest unit price?", "products"),
        ("List the warehouses", "tblwarehouse"),
        ("List the departments", "dept"),
        ("Which couriers do we use?", "shipping_zones"),
    ] {
        assert_eq!(top(question, 1), [table], "{question}");
    }
}

#[test]
fn the_tables_that_join_the_hits_come_with_them() {
    let mut found = top("Which countries like which unit prices, by customer?", 4);
    found.sort();
    assert_eq!(found, ["customers", "lines", "orders", "products"]);
}

#[test]
fn the_other_words_decide_between_tables_of_one_name() {
    let catalog = catalog("hr.people: id\nhr.payslips: id\ncrm.people: id\ncrm.calls: id");
    let ranked = SchemaIndex::new(&catalog).rank("people with calls", 2, &[]);
    assert!(ranked.iter().all(|id| catalog[*id].name.schema == "crm"));
}

#[test]
fn labels_and_known_values_count() {
    let mut whole = whole_catalog("a: x\nb: stage text\nc: y text");
    whole.tables[1].columns[0].enum_labels = vec!["negotiation".into()];
    let index = SchemaIndex::new(&visible(whole));
    assert_eq!(index.rank("what is in negotiation?", 1, &[]), [TableId(1)]);
    assert_eq!(index.rank("anything on Zorblax?", 1, &[vec![TableId(2)]]), [TableId(2)]);
}

#[test]
fn any_question_gives_each_table_once() {
    for question in ["", "?!", "日本語の質問", &"orders of products ".repeat(10_000)] {
        let mut found = top(question, usize::MAX);
        assert_eq!(found.len(), 8);
        found.sort();
        found.dedup();
        assert_eq!(found.len(), 8);
    }
    assert!(top("orders", 0).is_empty());
    assert!(SchemaIndex::new(&catalog("")).rank("orders", 15, &[]).is_empty());
}
