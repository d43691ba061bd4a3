//! Building work: contractors, their licenses, permits and inspections.

use rusqlite::{Result, params};

use super::dice::Dice;
use super::names;
use super::records::{Day, Records};
use super::town::Property;

const PERMITS: usize = 2600;
const LICENSE_DAYS: i64 = 1095;
const PERMIT_DAYS: i64 = 365;

struct Trade {
    name: &'static str,
    firm: &'static str,
    /// The most days that a review takes.
    review_days: i64,
    /// Whether the work is also inspected before it is covered up.
    has_rough_in: bool,
    /// Descriptions, commonest first, with their lowest cost in dollars.
    jobs: [(&'static str, i64); 3],
}

#[rustfmt::skip]
const TRADES: [Trade; 6] = [
    Trade { name: "building", firm: "Builders", review_days: 60, has_rough_in: true, jobs: [("Remodel interior", 14_000), ("Build deck", 6_000), ("Build addition", 45_000)] },
    Trade { name: "electrical", firm: "Electric", review_days: 14, has_rough_in: false, jobs: [("Upgrade service panel", 1_800), ("Install solar panels", 12_000), ("Rewire building", 8_000)] },
    Trade { name: "plumbing", firm: "Plumbing", review_days: 12, has_rough_in: false, jobs: [("Replace water heater", 1_200), ("Repair sewer line", 3_500), ("Replace supply pipes", 5_000)] },
    Trade { name: "roofing", firm: "Roofing", review_days: 9, has_rough_in: false, jobs: [("Replace roof", 9_000), ("Repair storm damage", 2_500), ("Install skylight", 1_600)] },
    Trade { name: "mechanical", firm: "Heating & Air", review_days: 20, has_rough_in: false, jobs: [("Install heat pump", 6_500), ("Replace furnace", 4_000), ("Replace ductwork", 3_000)] },
    Trade { name: "demolition", firm: "Demolition", review_days: 45, has_rough_in: false, jobs: [("Demolish outbuilding", 3_000), ("Strip interior", 5_000), ("Remove chimney", 2_200)] },
];

/// Indexes into `TRADES`, dealt to the contractors in turn.
const TRADE_ROTA: [usize; 13] = [0, 1, 2, 3, 1, 4, 0, 2, 1, 3, 2, 4, 5];

#[derive(Clone, Copy)]
struct Contractor {
    id: i64,
    trade: &'static Trade,
    percent_failing: i64,
    /// The last day on which it held a license.
    licensed_until: Day,
}

pub(super) fn write(dice: &mut Dice, records: &mut Records, properties: &[Property]) -> Result<()> {
    // Each contractor has lots in this draw: the first many, the last few.
    let mut draw = Vec::new();
    for (rank, name) in names::firms(dice).into_iter().enumerate() {
        let trade = &TRADES[TRADE_ROTA[rank % TRADE_ROTA.len()]];
        let contractor = add_contractor(dice, records, name, trade, rank)?;
        draw.extend(std::iter::repeat_n(contractor, 300 / (rank + 5)));
    }
    for applied_on in Day::arrivals(dice, PERMITS) {
        let contractor = loop {
            let drawn = dice.pick(&draw);
            if applied_on <= drawn.licensed_until {
                break drawn;
            }
        };
        let property = dice.pick_early(properties);
        add_permit(dice, records, property, contractor, applied_on)?;
    }
    Ok(())
}

/// Adds a contractor and its licenses, each renewed on expiry until the firm stops trading.
fn add_contractor(
    dice: &mut Dice,
    records: &mut Records,
    name: &str,
    trade: &'static Trade,
    rank: usize,
) -> Result<Contractor> {
    let registered_on = Day(-dice.between(10..=1000)).working();
    let (name, phone) = (format!("{name} {}", trade.firm), format!("555-01{:02}", rank * 2));
    let id = records.add("contractors", params![name, trade.name, phone, registered_on])?;
    let class = *dice.pick_early(&["master", "journeyman", "restricted"]);
    let mut issued_on = registered_on;
    let licensed_until = loop {
        let expires_on = issued_on + LICENSE_DAYS;
        let status = match expires_on.if_past() {
            Some(_) => "expired",
            None if dice.percent(8) => "suspended",
            None => "active",
        };
        records.add("licenses", params![id, class, status, issued_on, expires_on])?;
        if expires_on >= Day::LAST || (expires_on > Day(700) && dice.percent(18)) {
            break expires_on;
        }
        issued_on = expires_on + 1;
    };
    Ok(Contractor { id, trade, percent_failing: dice.mostly_low(4..=36), licensed_until })
}

fn add_permit(
    dice: &mut Dice,
    records: &mut Records,
    property: &Property,
    contractor: &Contractor,
    applied_on: Day,
) -> Result<()> {
    let trade = contractor.trade;
    let (description, lowest) = *dice.pick_early(&trade.jobs);
    let scale = if property.is_residential { 2 } else { 6 };
    let cost = dice.mostly_low(lowest..=lowest * scale) / 50 * 50;
    let fee = 60 + cost * 12 / 1000;

    let decided_on = (applied_on + dice.mostly_low(2..=trade.review_days)).working().if_past();
    let issued_on = decided_on.filter(|_| dice.percent(94));
    let visits = match issued_on {
        Some(issued_on) if dice.percent(91) => visits(dice, contractor, issued_on),
        _ => Vec::new(),
    };
    let completed_on = visits.last().filter(|visit| visit.completes()).map(|visit| visit.on);
    let status = match (decided_on, issued_on, completed_on) {
        (None, ..) => "pending",
        (_, None, _) => "denied",
        (.., Some(_)) => "completed",
        (_, Some(issued_on), _) if issued_on + PERMIT_DAYS < Day::LAST => "expired",
        _ => "issued",
    };
    #[rustfmt::skip]
    let permit_id = records.add("permits", params![
        property.id, contractor.id, trade.name, description, status,
        applied_on, issued_on, completed_on, cost, fee,
    ])?;
    for Visit { stage, has_passed, on } in visits {
        let result = if has_passed { "passed" } else { "failed" };
        let inspector_id = dice.pick(&property.inspectors);
        records.add("inspections", params![permit_id, inspector_id, stage, result, on])?;
    }
    Ok(())
}

struct Visit {
    stage: &'static str,
    has_passed: bool,
    on: Day,
}

impl Visit {
    fn completes(&self) -> bool {
        self.stage == "final" && self.has_passed
    }
}

/// Each stage is inspected until it passes, the permit runs out or the records end.
fn visits(dice: &mut Dice, contractor: &Contractor, issued_on: Day) -> Vec<Visit> {
    let stages: &[_] =
        if contractor.trade.has_rough_in { &["rough-in", "final"] } else { &["final"] };
    let deadline = Day::LAST.min(issued_on + PERMIT_DAYS);
    let (mut visits, mut on) = (Vec::new(), issued_on);
    for &stage in stages {
        on = on + dice.mostly_low(3..=120);
        loop {
            on = (on + dice.between(4..=20)).working();
            if on > deadline {
                return visits;
            }
            let has_passed = !dice.percent(contractor.percent_failing);
            visits.push(Visit { stage, has_passed, on });
            if has_passed {
                break;
            }
        }
    }
    visits
}
