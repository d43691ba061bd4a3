//! The forms in which a word of a question is compared with a word of a name.

use std::sync::LazyLock;

use askql_context::words;
use foldhash::HashMap;

#[derive(Default)]
struct Thesaurus {
    same: HashMap<String, &'static str>,
    expansions: HashMap<&'static str, &'static str>,
    implied: HashMap<String, Vec<String>>,
    places: HashMap<&'static str, &'static str>,
}

static THESAURUS: LazyLock<Thesaurus> = LazyLock::new(|| {
    let mut book = Thesaurus::default();
    for line in include_str!("thesaurus.txt").lines() {
        if line.starts_with('#') {
            continue;
        } else if let Some((word, others)) = line.split_once(" = ") {
            book.same.extend(others.split(' ').map(|other| (singular(other), word)));
        } else if let Some((short, long)) = line.split_once(" < ") {
            book.expansions.insert(short, long);
        } else if let Some((verb, nouns)) = line.split_once(" > ") {
            book.implied.insert(words::stem(verb), nouns.split(' ').map(words::stem).collect());
        } else if let Some((adjective, names)) = line.split_once(" : ") {
            book.places.insert(adjective, names);
        }
    }
    book
});

/// A lower-case word, in ever looser forms.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Form {
    pub text: String,
    /// Shared with its plural.
    pub singular: String,
    /// Shared with its synonyms too.
    pub meaning: String,
    /// Shared with its inflections too.
    pub root: String,
}

impl Form {
    pub fn new(text: &str) -> Self {
        let singular_form = singular(text);
        let usual = THESAURUS.same.get(&singular_form).copied().unwrap_or(text);
        let (meaning, root) = (singular(usual), words::stem(usual));
        Self { text: text.to_owned(), singular: singular_form, meaning, root }
    }

    pub fn is_plural(&self) -> bool {
        has_plural_ending(&self.text) || ["people", "children"].contains(&&*self.text)
    }

    /// Whether it is, in the singular or the plural, one of the words of `list`.
    pub fn is_in(&self, list: &str) -> bool {
        let bare = self.text.strip_suffix('s');
        list.split(' ').any(|word| word == self.text || Some(word) == bare)
    }

    /// Whether `noun` is one who does this, as a director directs.
    pub fn is_done_by(&self, noun: &Form) -> bool {
        matches!(noun.root.strip_prefix(&self.root), Some("er" | "or" | "r"))
    }

    /// Whether this word, as a verb, says what `noun` does: "teach" for teacher or for course.
    pub fn is_verb_of(&self, noun: &Form) -> bool {
        self.root == noun.root
            || self.is_done_by(noun)
            || THESAURUS.implied.get(&self.root).is_some_and(|nouns| nouns.contains(&noun.root))
    }
}

/// The words of a table's or a column's name, with short forms spelt out.
pub fn name_words(name: &str) -> Vec<Form> {
    let words = words::split(name);
    let spelt = words.iter().map(|word| THESAURUS.expansions.get(&**word).copied().unwrap_or(word));
    spelt.flat_map(|long| long.split(' ')).map(Form::new).collect()
}

/// The names of the place that an adjective such as "french" refers to.
pub fn places(adjective: &str) -> impl Iterator<Item = &'static str> + use<> {
    THESAURUS.places.get(adjective).copied().into_iter().flat_map(|names| names.split(", "))
}

/// A key that a noun shares with its plural. A stem would also join "ship" with "shipping".
pub fn singular(word: &str) -> String {
    let word = &word[..word.len() - usize::from(has_plural_ending(word))];
    let bare = word.strip_suffix('e').filter(|rest| rest.ends_with(['s', 'x', 'h', 'z', 'i', 'o']));
    let word = bare.unwrap_or(word);
    word.strip_suffix('y').map_or_else(|| word.to_owned(), |rest| format!("{rest}i"))
}

fn has_plural_ending(word: &str) -> bool {
    word.len() > 2
        && word.ends_with('s')
        && !["ss", "us", "is"].iter().any(|end| word.ends_with(end))
}
