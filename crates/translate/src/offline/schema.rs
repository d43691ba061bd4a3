//! What the names, types and values of the tables in play say that they hold.

use std::cell::RefCell;
use std::ops::Index;

use askql_catalog::{
    JoinGraph, JoinKey, JoinPath, TableId, TableProfile, TypeKind, VisibleCatalog, VisibleColumn,
    VisibleTable,
};
use askql_context::{SchemaIndex, words};
use foldhash::HashMap;

use super::join_paths::find_join_paths;
use super::plan::{ColumnId, Literal};
use super::thesaurus::{Form, name_words, singular};

/// Words of a table's name that say nothing of what it holds.
const TABLE_NOISE: &str = "ref tbl dim fact list data info table";
const TRUTHS: [(&str, &str); 5] =
    [("t", "f"), ("y", "n"), ("true", "false"), ("yes", "no"), ("1", "0")];

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Number,
    /// A number that is a calendar year.
    Year,
    Date,
    /// With the value that means yes.
    Flag(Literal),
    Text,
    /// A number that only identifies.
    Id,
    /// It can be shown, but not compared: masked, or of a type or a format that is not understood.
    Opaque,
}

pub struct Column<'a> {
    pub id: ColumnId,
    pub source: &'a VisibleColumn,
    /// The words of its name that carry meaning.
    pub words: Vec<Form>,
    /// The word that says what it is: "year" in `birth_year` and in `year_of_birth`.
    pub head: Form,
    pub kind: Kind,
    pub values: &'a [String],
    pub has_all_values: bool,
}

pub struct Table<'a> {
    pub id: TableId,
    pub words: Vec<Form>,
    /// Its name after its schema's, if the name alone does not find it.
    pub qualified: Option<String>,
    pub columns: Vec<Column<'a>>,
    /// The columns that tell a reader which row is meant: a name, or a first and a last name.
    pub label: Vec<ColumnId>,
    /// Its primary key.
    pub key: Vec<ColumnId>,
}

pub struct Schema<'a> {
    pub catalog: &'a VisibleCatalog,
    pub tables: Vec<Table<'a>>,
    pub graph: JoinGraph,
    paths: RefCell<HashMap<(TableId, TableId), Vec<JoinPath>>>,
}

impl<'a> Schema<'a> {
    pub fn new(
        catalog: &'a VisibleCatalog,
        index: &SchemaIndex,
        profiles: &[(TableId, &'a TableProfile)],
    ) -> Self {
        let names: Vec<String> =
            profiles.iter().map(|(id, _)| catalog[*id].name.name.to_lowercase()).collect();
        let mut tables: Vec<Table> = profiles
            .iter()
            .map(|(id, profile)| Table::new(catalog, *id, profile, &names))
            .collect();
        tables.sort_by_key(|table| table.id);
        let mut keys = Vec::new();
        for table in tables.iter().map(|table| &catalog[table.id]) {
            for link in table.links.iter().chain(index.inferred_links(table.id)) {
                let Some(parent) = tables.iter().find(|parent| parent.id == link.parent) else {
                    continue;
                };
                let is_person = parent.words.iter().all(|word| word.meaning == "person")
                    && link.columns.iter().all(|own| {
                        name_words(&table.columns[*own].name)
                            .iter()
                            .any(|word| word.meaning == "person")
                    });
                let mut key = JoinKey::new(catalog, table.id, link.clone());
                key.is_one_to_one |= is_person;
                if !keys.contains(&key) {
                    keys.push(key);
                }
            }
        }
        Self { catalog, tables, graph: keys.into_iter().collect(), paths: RefCell::default() }
    }

    pub fn paths(&self, from: TableId, to: TableId) -> Vec<JoinPath> {
        let mut known = self.paths.borrow_mut();
        known.entry((from, to)).or_insert_with(|| find_join_paths(&self.graph, from, to)).clone()
    }

    /// Whether the word, as a verb, could refer to some table or column.
    pub fn knows_verb(&self, verb: &Form) -> bool {
        self.tables.iter().any(|table| {
            let columns = table.columns.iter().flat_map(|column| &column.words);
            table.words.iter().chain(columns).any(|noun| verb.is_verb_of(noun))
        })
    }

    pub fn is_label(&self, column: ColumnId) -> bool {
        self[column.table].label.contains(&column)
    }

    pub fn is_reference(&self, column: ColumnId) -> bool {
        self.graph.keys().iter().any(|key| {
            key.child == column.table && key.foreign_key.columns.contains(&column.position)
        })
    }

    /// Whether a value of the column picks out one row, at least in a reader's mind.
    pub fn identifies(&self, column: ColumnId) -> bool {
        self.is_label(column)
            || self.catalog[column.table].keys().any(|key| key == [column.position])
    }
}

impl<'a> Index<TableId> for Schema<'a> {
    type Output = Table<'a>;

    fn index(&self, id: TableId) -> &Table<'a> {
        &self.tables[self.tables.partition_point(|table| table.id < id)]
    }
}

impl<'a> Index<ColumnId> for Schema<'a> {
    type Output = Column<'a>;

    fn index(&self, id: ColumnId) -> &Column<'a> {
        &self[id.table].columns[id.position]
    }
}

impl<'a> Table<'a> {
    fn new(
        catalog: &'a VisibleCatalog,
        id: TableId,
        profile: &'a TableProfile,
        others: &[String],
    ) -> Self {
        let (table, parts) = (&catalog[id], catalog.name_parts(id));
        let qualified = (parts.len() > 1).then(|| parts.concat());
        let mut words = name_words(&table.name.name);
        // Beside a table of orders, `orderlines` is two words.
        if let [whole] = &words[..] {
            let mut starts = others
                .iter()
                .map(|other| other.trim_end_matches('s'))
                .filter(|start| start.len() > 3);
            let parts = starts.find_map(|start| {
                Some([start, whole.text.strip_prefix(start).filter(|rest| rest.len() > 3)?])
            });
            words = parts.map_or(words.clone(), |parts| parts.map(Form::new).to_vec());
        }
        if !words.iter().all(|word| word.is_in(TABLE_NOISE)) {
            words.retain(|word| !word.is_in(TABLE_NOISE));
        }
        let mut names: Vec<_> =
            table.columns.iter().map(|column| name_words(&column.name)).collect();
        // A prefix on every column, as in `c_name`, is the table's and not the column's.
        while names.len() > 2 && names.iter().all(|name| name.len() > 1 && name[0] == names[0][0]) {
            names.iter_mut().for_each(|name| drop(name.remove(0)));
        }
        let column = |(position, name)| Column::new(table, position, name, profile);
        let columns: Vec<Column> = names.into_iter().enumerate().map(column).collect();
        let key = table.primary_key.iter().map(|position| columns[*position].id).collect();
        Self { id, key, label: label(&words, &columns), words, qualified, columns }
    }

    pub fn has_word(&self, word: &Form) -> bool {
        self.words.iter().any(|own| own.meaning == word.meaning)
    }
}

fn label(table: &[Form], columns: &[Column]) -> Vec<ColumnId> {
    let is_own = |word: &Form| table.iter().any(|own| own.meaning == word.meaning);
    let named = |wanted: &str| -> Vec<ColumnId> {
        let rest = |column: &Column| {
            let words = column.words.iter().filter(|word| !is_own(word));
            words.map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
        };
        let texts = columns.iter().filter(|column| column.source.kind == TypeKind::Text);
        wanted
            .split('|')
            .filter_map(|name| Some(texts.clone().find(|column| name == rest(column))?.id))
            .collect()
    };
    let names = ["name", "full name", "first name|last name", "", "title"];
    let names =
        names.into_iter().chain(["business name", "company name", "display name", "username"]);
    names.map(named).find(|found| !found.is_empty()).unwrap_or_default()
}

impl<'a> Column<'a> {
    fn new(
        table: &'a VisibleTable,
        position: usize,
        name: Vec<Form>,
        profile: &'a TableProfile,
    ) -> Self {
        let source = &table.columns[position];
        let known = profile.values.get(position).and_then(Option::as_ref);
        let (values, has_all_values) = match known {
            _ if source.mask.is_some() => (&[][..], true),
            _ if !source.enum_labels.is_empty() => (&source.enum_labels[..], true),
            Some(known) => (&known.values[..], known.is_complete),
            None => (&[][..], false),
        };
        let is_filler =
            |word: &Form| word.text != "not" && word.text != "t" && words::is_filler(&word.text);
        let before_of = name.split(|word| word.text == "of").next().unwrap_or_default();
        let head = before_of.iter().rfind(|word| !is_filler(word)).cloned().unwrap_or_default();
        let words = name.iter().filter(|word| !is_filler(word)).cloned().collect();
        let id = ColumnId { table: table.id, position };
        let mut column =
            Self { id, source, words, head, kind: Kind::Opaque, values, has_all_values };

        let seen: Vec<&str> = values.iter().map(String::as_str).collect();
        let is_key =
            column.head.text == "id" || table.links.iter().any(|link| link.columns == [position]);
        let asks = name.first().is_some_and(|word| word.is_in("is has if"));
        if source.mask.is_none() {
            column.kind = column.infer_kind(&seen, is_key, asks);
        }
        column
    }

    /// SQLite enforces no type, and many databases keep numbers and dates as text, so the values
    /// that were `seen` have a say. Where they are a sample, `storage` has the rest verified.
    fn infer_kind(&self, seen: &[&str], is_key: bool, asks: bool) -> Kind {
        let declared = self.source.kind;
        let is_text = matches!(declared, TypeKind::Text | TypeKind::Enum | TypeKind::Other);
        let all = |holds: fn(&str) -> bool| seen.iter().all(|value| holds(value));
        let is_known = self.has_all_values && !seen.is_empty();
        let has_evidence = is_known || declared == TypeKind::Text && !seen.is_empty();
        let may_be_flag = declared == TypeKind::Boolean || asks || is_text && is_known;
        let spells = |(yes, no): &(&str, &str)| {
            seen.iter()
                .all(|value| value.eq_ignore_ascii_case(yes) || value.eq_ignore_ascii_case(no))
        };
        if let Some((yes, _)) = TRUTHS.into_iter().find(spells).filter(|_| may_be_flag && !is_key) {
            match seen.iter().find(|value| value.eq_ignore_ascii_case(yes)) {
                Some(spelt) if is_text || yes != "1" => {
                    return Kind::Flag(Literal::Text((*spelt).to_owned()));
                }
                _ if declared == TypeKind::Boolean && all(is_number) => {
                    return Kind::Flag(Literal::Truth(true));
                }
                _ if declared.is_numeric() => return Kind::Flag(Literal::Number("1".into())),
                _ => {}
            }
        }
        let is_code =
            is_key || self.head.is_in("code zip phone number") && self.words[0].text != "number";
        let is_year =
            |value: &str| value.parse::<f64>().is_ok_and(|year| (1000.0..3000.0).contains(&year));
        if declared.is_numeric() && all(is_number)
            || is_text && has_evidence && !is_code && all(is_number)
        {
            let names_year = self.words.iter().any(|word| word.text == "year");
            return match names_year && (seen.is_empty() || seen.iter().copied().any(is_year)) {
                _ if is_key => Kind::Id,
                true => Kind::Year,
                false => Kind::Number,
            };
        }
        match declared {
            TypeKind::Date | TypeKind::Timestamp | TypeKind::TimestampTz if all(is_iso_date) => {
                Kind::Date
            }
            TypeKind::Text if !seen.is_empty() && all(is_iso_date) => Kind::Date,
            _ if is_text && (declared != TypeKind::Other || !self.values.is_empty()) => Kind::Text,
            _ => Kind::Opaque,
        }
    }

    pub fn is_declared_date(&self) -> bool {
        self.source.kind == TypeKind::Date || self.source.kind.is_timestamp()
    }

    pub fn has_word_in(&self, list: &str) -> bool {
        self.words.iter().any(|word| word.is_in(list))
    }

    /// Whether its name or its note has the word, as they have that of its unit.
    pub fn mentions(&self, word: &Form) -> bool {
        let note = words::split(self.source.comment.as_deref().unwrap_or_default());
        self.words.iter().any(|own| own.singular == word.singular)
            || note.iter().any(|own| singular(own) == word.singular)
    }

    /// Whether "has no X" means that X is missing. Of a number or a flag, it may mean zero.
    pub fn may_be_absent(&self) -> bool {
        matches!(self.kind, Kind::Text | Kind::Date | Kind::Id)
            || self.kind == Kind::Number && self.source.kind == TypeKind::Text
    }

    /// Whether, said of many rows, it means their sum: "revenue by country", unlike "price".
    pub fn is_cumulative(&self) -> bool {
        self.kind == Kind::Number
            && self.head.is_in("total amount revenue sales quantity population")
    }

    pub fn is_time(&self) -> bool {
        matches!(self.kind, Kind::Date | Kind::Year)
    }

    /// Whether "highest" and "lowest" mean something definite: the highest rank may be 1.
    pub fn is_ordered(&self) -> bool {
        (self.kind == Kind::Number || self.is_time())
            && !self.head.is_in("rank ranking position place priority")
    }
}

/// A leading zero marks a code.
fn is_number(value: &str) -> bool {
    let digits = value.strip_prefix('-').unwrap_or(value).as_bytes();
    !matches!(digits, [b'0', b'0'..=b'9', ..]) && value.parse::<f64>().is_ok_and(f64::is_finite)
}

fn is_iso_date(value: &str) -> bool {
    value.get(..10).is_some_and(|day| day.contains('-') && day.parse::<jiff::civil::Date>().is_ok())
}
