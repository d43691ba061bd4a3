//! The words that the grammar knows. Any other word must name something in the database.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::plan::Direction::{Ascending, Descending};
use super::plan::Function::{Average, Maximum, Minimum, Sum};
use super::plan::Operator::{AtLeast, AtMost, Equal, Less, More};
use super::plan::{Direction, Function, Operator, Place, Unit};
use super::tokens::Token;

/// The part that a word or a fixed phrase can play. One word may have several.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Word {
    Ask,
    HowMany,
    HowMuch,
    Everything,
    Article,
    All,
    Their,
    Each,
    Per,
    By,
    Of,
    As,
    Within,
    During,
    Preposition,
    Relative,
    Be,
    Do,
    Have,
    With,
    /// A verb that says only that two things are related.
    Relate,
    /// A verb that says only that something took place.
    Happen,
    Adverb,
    Still,
    Please,
    Aside,
    InTotal,
    Not,
    No,
    And,
    Or,
    Either,
    Comma,
    Stop,
    Count,
    AmountOf,
    Aggregate(Function),
    AddUp,
    Distinct,
    Compare(Operator),
    OrBeyond(Operator),
    CompareTime(Operator),
    Comparative(Operator),
    Than,
    Between,
    To,
    Extreme(Direction),
    Most(Direction),
    Common(Direction),
    Often(Direction),
    /// The measures that an adjective may refer to, likeliest first, each with the end it means.
    Superlative(&'static str),
    MoreSo(&'static str),
    Top,
    Bottom,
    Sort,
    Toward(Direction),
    Frequency,
    Named,
    Match(Place),
    Text,
    Missing,
    Period(Unit),
    /// A judgement that no column's name can settle.
    Vague,
    Write,
}

use Word::*;

const PHRASES: &[(Word, &str)] = &[
    (
        Ask,
        "what|which|who|what is|what are|what was|what were|what 's|which is|which are|who is|\
        who are|who was|who were|show|show me|list|give|give me|find|return|display|get|get me|\
        tell me|name|compute|calculate|report|see|know|a list of",
    ),
    (
        HowMany,
        "how many|how many of|count|count of|count how many|count the number of|\
        count the total number of",
    ),
    (HowMuch, "how much"),
    (Everything, "information|info|details|everything|columns"),
    (Article, "the|a|an|any|some|our|those|all of the|all the"),
    (All, "all|all of"),
    (Their, "their|its|his|her|corresponding|their corresponding|its corresponding|respective"),
    (Each, "each|every|each of the|each of them|each one|each different|each distinct"),
    (Per, "per|grouped by|broken down by|split by"),
    (By, "by"),
    (Of, "of|for|about|across|among|in|on|from"),
    (As, "as|as its|as their|as the|as a|as an|for|for their"),
    (Within, "in its|in their|in the"),
    (During, "in|during|on|for|from|of|within|over"),
    (Preposition, "of|in|on|at|for|from|by|among|across|outside"),
    (Relative, "that|which|who|whose|where|when|in which|for which|whom"),
    (Be, "is|are|was|were|be|been|being|isn't|aren't|wasn't|weren't"),
    (Do, "do|does|did|don't|doesn't|didn't"),
    (Have, "has|have|had|hasn't|haven't|hadn't"),
    (With, "with|having|without"),
    (
        Relate,
        "use|uses|used|using|hold|holds|held|holding|own|owns|owned|contain|contains|\
        containing|include|includes|including|belong to|belongs to|belonging to|associated with|\
        related to|linked to|assigned to|correspond to|corresponds to|corresponding to|come|\
        comes|coming|located|based|receive|receives|received|get|got|gets|made|make|makes|done|\
        given|shared|appear|appears|involved|found|handle|handles|handled|offer|offers|offered|provide|provides|provided|\
        feature|features|featuring|manage|manages|managed|carry|carries|play|plays|playing",
    ),
    (
        Happen,
        "occur|occurs|occurred|happen|happens|happened|took place|take place|held|made|\
        came in|come in|done|dated",
    ),
    (Adverb, "there|ever|also"),
    (Still, "still|currently"),
    (Please, "please|can you|could you|i want to|i need to"),
    (
        Aside,
        "are there|is there|were there|there are|there were|exist|exists|do we have|\
        did we have|we have|do i have|do you have|table|records|are listed|are recorded|on file|\
        on record|in the database|are in the database|as well|respectively|the results|yet",
    ),
    (InTotal, "in total|altogether|overall|in all"),
    (
        Not,
        "not|never|isn't|aren't|wasn't|weren't|don't|doesn't|didn't|hasn't|haven't|hadn't|\
        !=|<>|other than|except|except for|excluding|outside",
    ),
    (No, "no|without"),
    (And, "and|but|as well as|along with|together with|&"),
    (Or, "or"),
    (Either, "either"),
    (Comma, ","),
    (Stop, ".|?|!|;"),
    (Count, "number of|numbers of|count of|total number of|total count of|the number of"),
    (AmountOf, "amount of|number of|value of"),
    (Aggregate(Sum), "total|sum|sum of|total of|combined|summed"),
    (Aggregate(Average), "average|mean|avg|average of|mean of"),
    (Aggregate(Minimum), "minimum|min|minimal|minimum of|lowest|smallest|least|earliest"),
    (
        Aggregate(Maximum),
        "maximum|max|maximal|maximum of|highest|largest|greatest|biggest|\
        latest|most recent",
    ),
    (AddUp, "add up to|adds up to|sum to|amount to"),
    (Distinct, "distinct|different|unique"),
    (Compare(Equal), "=|equal to|equals|exactly|only"),
    (Compare(More), ">|over|above|exceeding|exceeds|exceed"),
    (Compare(Less), "<|under|below"),
    (
        Compare(AtLeast),
        ">=|at least|no less than|no fewer than|greater than or equal to|\
        more than or equal to",
    ),
    (Compare(AtMost), "<=|at most|no more than|up to|less than or equal to"),
    (OrBeyond(AtLeast), "or more|or above|or higher|or greater|or after|or later|or over"),
    (OrBeyond(AtMost), "or less|or fewer|or below|or lower|or before|or earlier|or under"),
    (CompareTime(More), "after|later than"),
    (CompareTime(Less), "before|earlier than|prior to"),
    (CompareTime(AtLeast), "since|on or after|in or after"),
    (CompareTime(AtMost), "on or before|in or before"),
    (Comparative(More), "more|greater|higher|larger|bigger|longer"),
    (Comparative(Less), "less|fewer|lower|smaller|shorter"),
    (Than, "than"),
    (Between, "between"),
    (To, "to|through"),
    (
        Extreme(Descending),
        "highest|largest|greatest|biggest|maximum|max|longest|most|latest|\
        most recent|top",
    ),
    (Extreme(Ascending), "lowest|smallest|minimum|min|shortest|least|fewest|earliest"),
    (Most(Descending), "most"),
    (Most(Ascending), "fewest|least"),
    (Common(Descending), "most common|most frequent|commonest"),
    (Common(Ascending), "least common|least frequent|rarest"),
    (Often(Descending), "most often|most frequently|most times|the most times|the most often"),
    (Often(Ascending), "least often|least frequently|fewest times|the fewest times"),
    (Superlative("age+ birth- time-"), "oldest"),
    (Superlative("age+ birth-"), "eldest"),
    (Superlative("age- birth+"), "youngest"),
    (Superlative("time+"), "newest|latest|last|most recent"),
    (Superlative("time-"), "earliest"),
    (Superlative("height+"), "tallest"),
    (Superlative("height- length- duration- minute- second- millisecond-"), "shortest"),
    (Superlative("length+ duration+ minute+ second+ millisecond+"), "longest"),
    (Superlative("weight+"), "heaviest"),
    (Superlative("weight-"), "lightest"),
    (Superlative("price+ cost+"), "most expensive|priciest|costliest"),
    (Superlative("price- cost-"), "cheapest|least expensive"),
    (Superlative("speed+"), "fastest"),
    (Superlative("speed-"), "slowest"),
    (Superlative("population+"), "most populous|most populated"),
    (Superlative("population-"), "least populous|least populated"),
    (Superlative("size+"), "largest|biggest"),
    (Superlative("size-"), "smallest"),
    (MoreSo("age+"), "older than"),
    (MoreSo("age-"), "younger than"),
    (MoreSo("height+"), "taller than"),
    (MoreSo("height- length- duration-"), "shorter than"),
    (MoreSo("length+ duration+"), "longer than"),
    (MoreSo("weight+"), "heavier than"),
    (MoreSo("weight-"), "lighter than"),
    (MoreSo("price+ cost+"), "more expensive than"),
    (MoreSo("price- cost-"), "cheaper than|less expensive than"),
    (Top, "top"),
    (Bottom, "bottom"),
    (Sort, "ordered|sorted|order|sort|ranked|arranged|listed|in order|in the order"),
    (
        Toward(Ascending),
        "ascending|increasing|asc|alphabetical|alphabetically|lexicographical|\
        ascending alphabetical|chronological|from low to high|from lowest to highest|lowest first|\
        from the lowest to the highest|from smallest to largest|from least to most|smallest first",
    ),
    (
        Toward(Descending),
        "descending|decreasing|desc|reverse alphabetical|descending alphabetical|\
        reversed alphabetical|reverse lexicographical|reversed lexicographical|from high to low|\
        from highest to lowest|from the highest to the lowest|from largest to smallest|\
        from most to least|highest first|largest first|most first|busiest first",
    ),
    (Frequency, "count|frequency"),
    (Named, "named|called|titled"),
    (Match(Place::Anywhere), "contain|contains|containing|include|includes|including"),
    (
        Match(Place::Start),
        "start with|starts with|starting with|begin with|begins with|\
        beginning with",
    ),
    (Match(Place::End), "end with|ends with|ending with|end in|ends in|ending in"),
    (Text, "word|letter|substring|string|phrase|text"),
    (Missing, "missing|null"),
    (Period(Unit::Day), "day|days"),
    (Period(Unit::Week), "week|weeks"),
    (Period(Unit::Month), "month|months"),
    (Period(Unit::Quarter), "quarter|quarters"),
    (Period(Unit::Year), "year|years"),
    (
        Vague,
        "best|worst|good|bad|important|popular|successful|recent|typical|top|bottom|\
        largest|biggest|smallest|busiest",
    ),
    (
        Write,
        "add|alter|cancel|change|clear|create|delete|drop|erase|grant|insert|mark|modify|\
        remove|rename|replace|set|truncate|update|wipe",
    ),
];

type Entry = (Vec<&'static str>, Word);

static BY_FIRST_WORD: LazyLock<HashMap<&str, Vec<Entry>>> = LazyLock::new(|| {
    let mut entries = HashMap::<_, Vec<_>>::default();
    for (word, phrases) in PHRASES {
        for phrase in phrases.split('|') {
            let parts: Vec<&str> = phrase.split(' ').collect();
            entries.entry(parts[0]).or_default().push((parts, *word));
        }
    }
    entries
});

/// The phrases with which `tokens` begin, each with its length.
pub fn phrases(tokens: &[Token]) -> impl Iterator<Item = (Word, usize)> {
    let entries = tokens.first().and_then(|first| BY_FIRST_WORD.get(first.form.text.as_str()));
    let is_said = move |(parts, _): &&Entry| {
        parts.len() <= tokens.len() && parts.iter().zip(tokens).all(|(a, b)| *a == b.form.text)
    };
    entries.into_iter().flatten().filter(is_said).map(|(parts, word)| (*word, parts.len()))
}
