//! Which tables each word stands for, and how strongly.

use std::collections::BTreeMap;
use std::ops::Bound;

use askql_catalog::{VisibleCatalog, VisibleTable};
use foldhash::{HashMap, HashSet};

use super::related::is_known;
use crate::links::split_module;
use crate::words::{is_filler, split, stem};

/// How strongly a word stands for a table, by where it is found.
const TABLE: f32 = 1.0;
pub const COLUMN: f32 = 0.7;
/// In the name of its schema or module, in its comment, or in a key to another table.
const CONTEXT: f32 = 0.4;
const COLUMN_COMMENT: f32 = 0.3;
/// The most that a word loses by being one of many in a name.
const DILUTION: f32 = 0.3;

/// The shortest word that can be half of a fused name such as `countrylanguage`.
const MIN_PART: usize = 3;
/// A word this long is not found by chance after a short prefix, as in `tblcustomer`.
const MIN_PREFIXED: usize = 6;
/// A longer run of letters is not two words.
const MAX_FUSED: usize = 32;

/// A table's position, and the strength from 0 to 1 with which a term stands for it.
pub type Posting = (usize, f32);

/// Stems, and pairs of neighbouring words run together, each with its tables in order of id.
pub struct Terms(BTreeMap<String, Vec<Posting>>);

impl Terms {
    pub fn new(catalog: &VisibleCatalog) -> Self {
        let mut builder = Builder::new(catalog);
        for table in catalog.listed() {
            builder.add_table(table, catalog.default_schema());
        }
        let Builder { ids, mut postings, .. } = builder;
        Self(ids.into_iter().map(|(term, id)| (term, std::mem::take(&mut postings[id]))).collect())
    }

    pub fn postings(&self, term: &str) -> &[Posting] {
        self.0.get(term).map_or(&[], Vec::as_slice)
    }

    /// The terms that begin with `start` and are longer.
    pub fn extending<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        let after = self.0.range::<str, _>((Bound::Excluded(start), Bound::Unbounded));
        after.map(|(term, _)| term.as_str()).take_while(move |term| term.starts_with(start))
    }
}

/// The terms of one name or comment.
#[derive(Default)]
struct Analysis {
    terms: Vec<usize>,
    word_count: usize,
}

struct Builder<'a> {
    /// The stems of the words in names, which are the parts that a fused name may have.
    vocabulary: HashSet<String>,
    /// Large schemas repeat their names, so each is analysed once.
    analyses: HashMap<&'a str, Analysis>,
    ids: HashMap<String, usize>,
    postings: Vec<Vec<Posting>>,
}

impl<'a> Builder<'a> {
    fn new(catalog: &'a VisibleCatalog) -> Self {
        let names = catalog.listed().flat_map(|table| {
            table.columns.iter().map(|column| &column.name).chain([&table.name.name])
        });
        let names: HashSet<&String> = names.collect();
        let words: HashSet<String> = names.into_iter().flat_map(|name| split(name)).collect();
        Self {
            vocabulary: words.iter().map(|word| stem(word)).collect(),
            analyses: HashMap::default(),
            ids: HashMap::default(),
            postings: Vec::new(),
        }
    }

    fn add_table(&mut self, table: &'a VisibleTable, default_schema: &str) {
        let id = table.id.0;
        let (module, name) = split_module(&table.name.name);
        self.add(id, name, TABLE, DILUTION);
        self.add(id, module, CONTEXT, 0.0);
        if table.name.schema != default_schema {
            self.add(id, &table.name.schema, CONTEXT, 0.0);
        }
        self.add(id, table.comment.as_deref().unwrap_or_default(), CONTEXT, 0.0);
        for (position, column) in table.columns.iter().enumerate() {
            let is_link = table.links.iter().any(|link| link.columns.contains(&position));
            self.add(id, &column.name, if is_link { CONTEXT } else { COLUMN }, DILUTION);
            self.add(id, column.comment.as_deref().unwrap_or_default(), COLUMN_COMMENT, 0.0);
            for label in &column.enum_labels {
                self.add(id, label, COLUMN, DILUTION);
            }
        }
    }

    /// `dilution` is how much less a word says when it is only one of several in `text`.
    fn add(&mut self, table: usize, text: &'a str, strength: f32, dilution: f32) {
        if !self.analyses.contains_key(text) {
            let analysis = self.analyse(text);
            self.analyses.insert(text, analysis);
        }
        let Analysis { terms, word_count } = &self.analyses[text];
        let strength = strength * (1.0 - dilution + dilution / (*word_count).max(1) as f32);
        for term in terms {
            match self.postings[*term].last_mut() {
                Some((last, best)) if *last == table => *best = best.max(strength),
                _ => self.postings[*term].push((table, strength)),
            }
        }
    }

    fn analyse(&mut self, text: &str) -> Analysis {
        let words = split(text);
        let mut terms: Vec<String> = words.windows(2).map(|pair| stem(&pair.concat())).collect();
        let mut word_count = 0;
        for word in words.iter().filter(|word| !is_filler(word)) {
            word_count += 1;
            terms.push(stem(word));
            terms.extend(self.halves(word).into_iter().flatten());
        }
        Analysis { terms: terms.into_iter().map(|term| self.id(term)).collect(), word_count }
    }

    /// The stems of the two words that `word` runs together, if it does.
    fn halves(&self, word: &str) -> Option<[String; 2]> {
        if word.len() > MAX_FUSED || is_known(&stem(word)) {
            return None;
        }
        let is_word = |part: &String| self.vocabulary.contains(part) || is_known(part);
        (2..word.len()).filter_map(|at| word.split_at_checked(at)).find_map(|(start, end)| {
            let halves = [stem(start), stem(end)];
            let is_prefix = start.len() <= MIN_PART && end.len() >= MIN_PREFIXED;
            let starts_well = is_prefix || start.len() >= MIN_PART && is_word(&halves[0]);
            let ends_well = (end.len() >= MIN_PART || end == "id") && is_word(&halves[1]);
            (starts_well && ends_well).then_some(halves)
        })
    }

    fn id(&mut self, term: String) -> usize {
        *self.ids.entry(term).or_insert_with(|| {
            self.postings.push(Vec::new());
            self.postings.len() - 1
        })
    }
}
