//! The city itself: districts, their inspectors, owners and properties.

use std::ops::RangeInclusive;

use rusqlite::{Result, params};

use super::dice::Dice;
use super::names;
use super::records::{Day, Records};

const OWNERS: i64 = 520;

struct District {
    name: &'static str,
    streets: [&'static str; 3],
    properties: i64,
    built: RangeInclusive<i64>,
    dollars_per_square_foot: i64,
    percent_residential: i64,
}

#[rustfmt::skip]
const DISTRICTS: [District; 8] = [
    District { name: "Old Town", streets: ["Cobbler Lane", "Belfry Street", "Candle Row"], properties: 150, built: 1885..=1950, dollars_per_square_foot: 240, percent_residential: 62 },
    District { name: "Riverside", streets: ["Ferry Street", "Towpath Road", "Minnow Way"], properties: 130, built: 1920..=2005, dollars_per_square_foot: 210, percent_residential: 74 },
    District { name: "Orchard Hill", streets: ["Quince Avenue", "Pippin Drive", "Cider Court"], properties: 120, built: 1955..=2015, dollars_per_square_foot: 280, percent_residential: 92 },
    District { name: "Market Square", streets: ["Barter Street", "Ledger Lane", "Penny Parade"], properties: 105, built: 1900..=1995, dollars_per_square_foot: 260, percent_residential: 35 },
    District { name: "Northgate", streets: ["Compass Road", "Lantern Avenue", "Frost Close"], properties: 95, built: 1975..=2021, dollars_per_square_foot: 190, percent_residential: 84 },
    District { name: "Harbor", streets: ["Anchor Quay", "Barnacle Street", "Gull Walk"], properties: 80, built: 1910..=2010, dollars_per_square_foot: 170, percent_residential: 45 },
    District { name: "Foundry", streets: ["Anvil Road", "Bellows Street", "Rivet Way"], properties: 65, built: 1925..=1985, dollars_per_square_foot: 120, percent_residential: 30 },
    District { name: "Meadowbrook", streets: ["Clover Drive", "Firefly Lane", "Haystack Road"], properties: 55, built: 1995..=2022, dollars_per_square_foot: 225, percent_residential: 90 },
];

/// What the office's other records need to know of a property.
#[derive(Clone, Copy)]
pub(super) struct Property {
    pub id: i64,
    pub is_residential: bool,
    pub year_built: i64,
    /// The inspectors of its district.
    pub inspectors: [i64; 2],
}

/// Writes the city, and returns its properties in random order.
pub(super) fn write(dice: &mut Dice, records: &mut Records) -> Result<Vec<Property>> {
    let mut people = names::people(dice).into_iter();
    for name in people.by_ref().take(OWNERS as usize) {
        let email = format!("{}@example.com", name.to_lowercase().replace(' ', "."));
        records.add("owners", params![name, dice.percent(85).then_some(email)])?;
    }
    let mut owners = deeds(dice).into_iter();
    let mut properties = Vec::new();
    for district in &DISTRICTS {
        let population = district.properties * district.percent_residential + dice.between(0..=999);
        let district_id = records.add("districts", params![district.name, population])?;
        let mut inspectors = [0; 2];
        for (id, name) in inspectors.iter_mut().zip(&mut people) {
            let hired_on = Day(-dice.between(30..=6000)).working();
            *id = records.add("inspectors", params![name, district_id, hired_on])?;
        }
        for (lot, owner_id) in (0..district.properties).zip(&mut owners) {
            let address =
                format!("{} {}", lot * 4 + dice.between(1..=4), dice.pick(&district.streets));
            let is_residential = dice.percent(district.percent_residential);
            let (kind, square_feet) = building(dice, is_residential);
            let year_built = dice.between(district.built.clone());
            let value = square_feet * district.dollars_per_square_foot * dice.between(80..=120)
                / 10_000
                * 100;
            let row = params![address, district_id, owner_id, kind, year_built, square_feet, value];
            let id = records.add("properties", row)?;
            properties.push(Property { id, is_residential, year_built, inspectors });
        }
    }
    dice.shuffle(&mut properties);
    Ok(properties)
}

/// An owner for each property: everybody has one, and a few landlords have the rest.
fn deeds(dice: &mut Dice) -> Vec<i64> {
    let properties: i64 = DISTRICTS.iter().map(|district| district.properties).sum();
    let mut owners: Vec<i64> = (1..=OWNERS).collect();
    owners.extend((OWNERS..properties).map(|_| dice.mostly_low(1..=OWNERS / 5)));
    dice.shuffle(&mut owners);
    owners
}

fn building(dice: &mut Dice, is_residential: bool) -> (&'static str, i64) {
    let (kind, tens_of_square_feet) = match dice.between(1..=10) {
        _ if is_residential => ("residential", 75..=420),
        1..=6 => ("commercial", 150..=1400),
        7..=8 => ("mixed use", 200..=900),
        _ => ("industrial", 600..=3200),
    };
    (kind, dice.mostly_low(tens_of_square_feet) * 10)
}
