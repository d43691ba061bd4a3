//! Ranks tables for a question.
//!
//! A question is about a few tables that join. So a table scores for the words that it matches
//! itself, for those that its neighbours match, and for those that its whole family matches.

mod graph;
mod question;
mod related;
mod terms;
#[cfg(test)]
mod tests;

use askql_catalog::{JoinGraph, ResolvedForeignKey, TableId, VisibleCatalog};

use self::graph::Graph;
use self::question::Clue;
use self::terms::Terms;
use crate::inferred_links;

/// How much a word counts when the table matches it, when a neighbour does, and when any table of
/// the family does. A table's own match counts in all three.
const OWN: f32 = 0.5;
const NEARBY: f32 = 0.5;
const FAMILY: f32 = 0.65;
/// The share of a match that a table lends to its neighbours.
const LENT: f32 = 0.7;
/// A large family matches more words by chance, and is marked down by this for each factor of e.
const SIZE_PENALTY: f32 = 0.05;

/// The evidence that a table must add to count as a hit.
const MIN_GAIN: f32 = 0.4;
/// What remains of that evidence when the table is outside the best table's family.
const STRANGER: f32 = 0.4;
/// How many of the best tables may be chosen to explain the words that the very best does not.
const SHORTLIST: usize = 30;
const MAX_HITS: usize = 5;

/// The words and join paths of one catalog. It holds no rows, so it serves every caller.
pub struct SchemaIndex {
    terms: Terms,
    graph: Graph,
    inferred: Vec<(TableId, ResolvedForeignKey)>,
    listed: Vec<usize>,
}

/// What one clue says for each table, by position.
type Evidence = Vec<f32>;

impl SchemaIndex {
    pub fn new(catalog: &VisibleCatalog) -> Self {
        let inferred = inferred_links(catalog);
        Self {
            terms: Terms::new(catalog),
            graph: Graph::new(
                catalog,
                JoinGraph::new(catalog, |id| get_keys_of(&inferred, id).cloned()),
            ),
            listed: catalog.listed().map(|table| table.id.0).collect(),
            inferred,
        }
    }

    /// The undeclared keys of a table that its columns' names suggest.
    pub fn inferred_links(&self, table: TableId) -> impl Iterator<Item = &ResolvedForeignKey> {
        get_keys_of(&self.inferred, table)
    }

    /// The `limit` tables that `question` most likely needs, best first. Ties keep catalog order.
    ///
    /// `holders` has, for each value that the question mentions, the tables known to hold it.
    pub fn rank(&self, question: &str, limit: usize, holders: &[Vec<TableId>]) -> Vec<TableId> {
        let clues = question::clues(question, &self.terms);
        let from_words = clues.iter().filter_map(|clue| self.weigh_clue(clue));
        let from_values = holders.iter().map(|tables| self.weigh_value(tables));
        let evidence: Vec<Evidence> = from_words.chain(from_values).collect();
        let scores = self.scores(&evidence);

        let mut best = self.listed.clone();
        let by_score = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        let kept = limit.max(SHORTLIST);
        if kept < best.len() {
            best.select_nth_unstable_by(kept, by_score);
            best.truncate(kept);
        }
        best.sort_unstable_by(by_score);

        let mut ranked = self.joined_hits(&best[..best.len().min(SHORTLIST)], &evidence, &scores);
        best.retain(|table| !ranked.contains(table));
        ranked.extend(best);
        ranked.into_iter().take(limit).map(TableId).collect()
    }

    fn weigh_clue(&self, clue: &Clue) -> Option<Evidence> {
        let mut evidence = None;
        let own_rarity = self.rarity(self.terms.postings(&clue.spellings.first()?.0).len());
        for (term, trust) in &clue.spellings {
            let postings = self.terms.postings(term);
            // A rare synonym of a common word is no better a clue than the word.
            let weight = clue.weight * trust * self.rarity(postings.len()).min(own_rarity);
            for (table, strength) in postings {
                let evidence = evidence.get_or_insert_with(|| self.no_evidence());
                evidence[*table] = evidence[*table].max(weight * strength);
            }
        }
        evidence
    }

    fn weigh_value(&self, tables: &[TableId]) -> Evidence {
        let mut evidence = self.no_evidence();
        for table in tables {
            evidence[table.0] = terms::COLUMN * self.rarity(tables.len());
        }
        evidence
    }

    fn no_evidence(&self) -> Evidence {
        vec![0.0; self.graph.family.len()]
    }

    /// Inverse document frequency.
    fn rarity(&self, tables: usize) -> f32 {
        (1.0 + self.listed.len() as f32 / (tables as f32 + 1.0)).ln()
    }

    fn scores(&self, evidence: &[Evidence]) -> Vec<f32> {
        let Graph { neighbours, family, family_sizes, .. } = &self.graph;
        let mut scores = self.no_evidence();
        for clue in evidence {
            let mut nearby = clue.clone();
            let mut in_family = vec![0.0_f32; family_sizes.len()];
            for (table, &own) in clue.iter().enumerate().filter(|(_, own)| **own > 0.0) {
                in_family[family[table]] = in_family[family[table]].max(own);
                for &neighbour in &neighbours[table] {
                    nearby[neighbour] = nearby[neighbour].max(own * LENT);
                }
            }
            for (table, score) in scores.iter_mut().enumerate() {
                *score +=
                    OWN * clue[table] + NEARBY * nearby[table] + FAMILY * in_family[family[table]];
            }
        }
        for (score, family) in scores.iter_mut().zip(family) {
            *score /= 1.0 + SIZE_PENALTY * (family_sizes[*family] as f32).ln();
        }
        scores
    }

    /// The best table, then those that explain the most words still unexplained, each with the
    /// tables that join it to the rest.
    fn joined_hits(
        &self,
        shortlist: &[usize],
        evidence: &[Evidence],
        scores: &[f32],
    ) -> Vec<usize> {
        let Some((&first, others)) = shortlist.split_first() else { return Vec::new() };
        let mut chosen = vec![first];
        for _ in 1..MAX_HITS {
            let explained = |clue: &Evidence| chosen.iter().map(|t| clue[*t]).fold(0.0, f32::max);
            let gain = |table: usize| {
                let gains = evidence.iter().map(|clue| (clue[table] - explained(clue)).max(0.0));
                let is_kin = self.graph.family[table] == self.graph.family[first];
                gains.sum::<f32>() * if is_kin { 1.0 } else { STRANGER }
            };
            // Of equal gains the last wins, so go from the worst table to the best.
            let gains = others.iter().rev().map(|table| (*table, gain(*table)));
            let best = gains.max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((hit, _)) = best.filter(|(_, gain)| *gain > MIN_GAIN) else { break };
            let bridges = self.graph.bridges(hit, &chosen, scores).unwrap_or_default();
            chosen.push(hit);
            chosen.extend(bridges);
        }
        chosen
    }
}

/// `keys` is sorted by table.
fn get_keys_of(
    keys: &[(TableId, ResolvedForeignKey)],
    table: TableId,
) -> impl Iterator<Item = &ResolvedForeignKey> {
    let start = keys.partition_point(|(child, _)| *child < table);
    keys[start..].iter().take_while(move |(child, _)| *child == table).map(|(_, key)| key)
}
