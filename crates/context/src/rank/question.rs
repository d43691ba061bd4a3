//! Reads a question as clues, each of which points to some tables.

use super::related::related;
use super::terms::Terms;
use crate::words::{is_filler, split, stem};

/// The weight of a number, an operation or a pair with a filler in it. A plain word weighs 1.
const WEAK: f32 = 0.2;
const PAIR: f32 = 0.5;
/// The trust in a word from the thesaurus, and the most in one that only starts alike.
const RELATED: f32 = 0.8;
const ABBREVIATED: f32 = 0.7;

/// Words past this many are ignored, which bounds the work of one search.
const MAX_WORDS: usize = 64;
/// The shortest start of a word that is taken as an abbreviation of it.
const MIN_ABBREVIATION: usize = 3;
const MIN_EXTENDED: usize = 4;
const MAX_EXTENSIONS: usize = 16;

/// Words that usually say what to compute, and only sometimes name a table or a column.
const OPERATIONS: &str = "above alphabetical alphabetically among amount ascending average below \
    between count descending different display distinct fewer fewest find get give greater greatest \
    higher highest least less list lower lowest max maximum mean min minimum more most number one \
    only order ordered over per return same show sort sorted sum tell three top total two under unique";

/// One word of a question, or two neighbours run together.
pub struct Clue {
    pub weight: f32,
    /// The terms that a schema may use for it, each with the trust that it deserves.
    pub spellings: Vec<(String, f32)>,
}

pub fn clues(question: &str, terms: &Terms) -> Vec<Clue> {
    let mut words = split(question);
    words.truncate(MAX_WORDS);
    let mut clues: Vec<Clue> = Vec::new();
    let singles = words.iter().filter(|word| !is_filler(word)).map(|word| word_clue(word, terms));
    for clue in singles.chain(words.windows(2).filter_map(pair_clue)) {
        match clues.iter_mut().find(|known| known.spellings.first() == clue.spellings.first()) {
            Some(known) => known.weight = known.weight.max(clue.weight),
            None => clues.push(clue),
        }
    }
    clues
}

fn word_clue(word: &str, terms: &Terms) -> Clue {
    let own = stem(word);
    let mut spellings = vec![(own.clone(), 1.0)];
    if word.starts_with(char::is_numeric) {
        if word.parse().is_ok_and(|number: u32| (1800..2100).contains(&number)) {
            spellings.extend(["year", "date"].map(|term| (term.to_owned(), RELATED)));
        }
        return Clue { weight: WEAK, spellings };
    }
    if OPERATIONS.split_whitespace().any(|operation| operation == word) {
        return Clue { weight: WEAK, spellings };
    }
    spellings.extend(related(&own).iter().map(|term| (term.clone(), RELATED)));
    let starts =
        (MIN_ABBREVIATION..word.len()).take(MAX_EXTENSIONS).filter_map(|at| word.get(..at));
    spellings.extend(starts.map(|start| (start.to_owned(), likeness(start, &own))));
    if own.len() >= MIN_EXTENDED {
        let longer = terms.extending(&own).take(MAX_EXTENSIONS);
        spellings.extend(longer.map(|term| (term.to_owned(), likeness(&own, term))));
    }
    Clue { weight: 1.0, spellings }
}

/// The trust in two words being one, when the first is the start of the second.
fn likeness(start: &str, whole: &str) -> f32 {
    ABBREVIATED * (start.len() as f32 / whole.len() as f32).min(1.0)
}

fn pair_clue(pair: &[String]) -> Option<Clue> {
    if pair.iter().all(|word| is_filler(word)) {
        return None;
    }
    let own = stem(&pair.concat());
    let others = related(&own).iter().map(|term| (term.clone(), RELATED));
    let weight = if pair.iter().any(|word| is_filler(word)) { WEAK } else { PAIR };
    Some(Clue { weight, spellings: std::iter::once((own, 1.0)).chain(others).collect() })
}
