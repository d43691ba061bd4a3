//! Turns names and questions into words that can be compared.

use rust_stemmers::{Algorithm, Stemmer};

/// The lower-case words of a name or a sentence: `HTTPStatus2_code` gives http, status, 2, code.
pub fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let mut start = 0;
        let mut previous = None;
        for (at, current) in run.char_indices() {
            let rest = &run[at + current.len_utf8()..];
            if previous.is_some_and(|previous| starts_word(previous, current, rest)) {
                words.push(run[start..at].to_lowercase());
                start = at;
            }
            previous = Some(current);
        }
        words.push(run[start..].to_lowercase());
    }
    words
}

fn starts_word(previous: char, current: char, rest: &str) -> bool {
    // The "s" of "URLs" is a plural, not the start of a word "Ls".
    let ends_acronym = rest.starts_with(char::is_lowercase) && rest != "s";
    previous.is_numeric() != current.is_numeric()
        || current.is_uppercase() && (!previous.is_uppercase() || ends_acronym)
}

/// The form that a lower-case English word shares with its plural and its other inflections.
///
/// A stem is for comparing, not for showing: that of "city" is "citi".
pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(irregular_singular(word)).into_owned()
}

/// The stems of the words of a name or a sentence.
pub fn stems(text: &str) -> Vec<String> {
    split(text).iter().map(|word| stem(word)).collect()
}

/// The plurals that the stemmer does not bring together with their singulars.
fn irregular_singular(word: &str) -> &str {
    match word {
        "people" => "person",
        "children" => "child",
        "men" => "man",
        "women" => "woman",
        "criteria" => "criterion",
        "indices" => "index",
        "matrices" => "matrix",
        "analyses" => "analysis",
        "diagnoses" => "diagnosis",
        "shelves" => "shelf",
        "statuses" | "campuses" | "bonuses" | "buses" | "viruses" | "aliases" => {
            word.strip_suffix("es").unwrap_or(word)
        }
        _ => word,
    }
}

/// Whether a lower-case word only holds a sentence together, and names nothing.
pub fn is_filler(word: &str) -> bool {
    const FILLERS: &str = "a about all also am an and any are as at be been being both but by can \
        could did do does each either ever every for from had has have having he her his how i if in \
        into is it its many me much my no nor not of on or our please s she should so some t than that \
        the their them then there these they this those to us was we were what when where whether \
        which while who whom whose why will with would you your";
    static WORDS: std::sync::LazyLock<foldhash::HashSet<&str>> =
        std::sync::LazyLock::new(|| FILLERS.split_whitespace().collect());
    WORDS.contains(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_marks_capitals_and_digits() {
        assert_eq!(split("order_items"), ["order", "items"]);
        assert_eq!(split("HTTPStatus2_code"), ["http", "status", "2", "code"]);
        assert_eq!(split("StuID, imageURLs"), ["stu", "id", "image", "urls"]);
        assert_eq!(split("Größe der Straße?"), ["größe", "der", "straße"]);
        assert!(split(" _-").is_empty());
    }

    #[test]
    fn a_plural_has_the_stem_of_its_singular() {
        let pairs = "city cities person people status statuses address addresses movie movies";
        for pair in stems(pairs).chunks(2) {
            assert_eq!(pair[0], pair[1]);
        }
    }
}
