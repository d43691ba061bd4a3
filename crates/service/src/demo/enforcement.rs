//! Code enforcement: complaints, the violations that inspectors cite, and the fines paid.

use rusqlite::{Result, params};

use super::dice::Dice;
use super::records::{Day, Records};
use super::town::Property;

const COMPLAINTS: usize = 460;
const PATROL_CITATIONS: usize = 300;

/// Section, title, base fine in dollars and the category of a complaint about it; commonest first.
const ORDINANCES: [(&str, &str, i64, &str); 10] = [
    ("8-101", "Overgrown vegetation", 100, "upkeep"),
    ("8-104", "Accumulated trash", 150, "trash"),
    ("12-201", "Work without a permit", 500, "construction"),
    ("12-230", "Construction noise after hours", 200, "noise"),
    ("8-112", "Peeling paint or damaged siding", 120, "upkeep"),
    ("8-120", "Obstructed sidewalk", 80, "safety"),
    ("15-310", "Missing smoke alarm", 250, "safety"),
    ("8-107", "Illegal dumping", 600, "trash"),
    ("15-322", "Blocked fire exit", 750, "safety"),
    ("15-340", "Unsafe structure", 1200, "safety"),
];

/// Something amiss at a property.
#[derive(Clone, Copy)]
struct Problem {
    property: Property,
    ordinance_id: i64,
    base_fine: i64,
    category: &'static str,
}

struct Citation {
    problem: Problem,
    complaint_id: Option<i64>,
    on: Day,
}

pub(super) fn write(dice: &mut Dice, records: &mut Records, properties: &[Property]) -> Result<()> {
    let mut ordinances = Vec::new();
    for (section, title, base_fine, category) in ORDINANCES {
        let id = records.add("ordinances", params![section, title, base_fine])?;
        ordinances.push((id, base_fine, category));
    }
    let mut oldest_first = properties.to_vec();
    oldest_first.sort_by_key(|property| property.year_built);
    let problem = |dice: &mut Dice| {
        let (ordinance_id, base_fine, category) = *dice.pick_early(&ordinances);
        Problem { property: *dice.pick_early(&oldest_first), ordinance_id, base_fine, category }
    };

    let mut citations = Vec::new();
    for received_on in Day::arrivals(dice, COMPLAINTS) {
        let problem = problem(dice);
        citations.extend(add_complaint(dice, records, problem, received_on)?);
    }
    for on in Day::arrivals(dice, PATROL_CITATIONS) {
        citations.push(Citation { problem: problem(dice), complaint_id: None, on });
    }
    citations.sort_by_key(|citation| citation.on);
    citations.iter().try_for_each(|citation| add_violation(dice, records, citation))
}

/// Adds a complaint, and returns its citation if it was upheld.
fn add_complaint(
    dice: &mut Dice,
    records: &mut Records,
    problem: Problem,
    received_on: Day,
) -> Result<Option<Citation>> {
    let longest_wait = if dice.percent(15) { 700 } else { 45 };
    let closed_on = (received_on + dice.mostly_low(1..=longest_wait)).working().if_past();
    let cited_on = closed_on.filter(|_| dice.percent(55));
    let status = match (closed_on, cited_on) {
        (None, _) => "open",
        (_, None) => "unfounded",
        _ => "upheld",
    };
    let channel = dice.pick_early(&["online", "phone", "in person"]);
    let row =
        params![problem.property.id, problem.category, channel, status, received_on, closed_on];
    let complaint_id = Some(records.add("complaints", row)?);
    Ok(cited_on.map(|on| Citation { problem, complaint_id, on }))
}

fn add_violation(dice: &mut Dice, records: &mut Records, citation: &Citation) -> Result<()> {
    let Citation { problem, complaint_id, on } = *citation;
    let fine = problem.base_fine * dice.pick_early(&[1, 1, 2, 3]);
    let (unpaid_status, amounts) = match dice.between(1..=100) {
        1..=7 => ("dismissed", vec![]),
        8..=11 => ("appealed", vec![]),
        12..=19 => ("open", vec![]),
        20..=26 => ("open", vec![fine / 2]),
        27..=46 => ("open", vec![fine / 2, fine - fine / 2]),
        _ => ("open", vec![fine]),
    };
    let mut paid_on = on;
    let mut pay = |amount| {
        paid_on = (paid_on + dice.mostly_low(3..=75)).working();
        Some((amount, paid_on.if_past()?))
    };
    let payments: Vec<_> = amounts.into_iter().map_while(&mut pay).collect();
    let paid: i64 = payments.iter().map(|(amount, _)| amount).sum();
    let status = if paid == fine { "paid" } else { unpaid_status };

    let Problem { property, ordinance_id, .. } = problem;
    let inspector_id = dice.pick(&property.inspectors);
    let row = params![property.id, ordinance_id, inspector_id, complaint_id, status, on, fine];
    let violation_id = records.add("violations", row)?;
    let method = dice.pick_early(&["card", "check", "bank transfer", "cash"]);
    for (amount, paid_on) in payments {
        records.add("payments", params![violation_id, amount, method, paid_on])?;
    }
    Ok(())
}
