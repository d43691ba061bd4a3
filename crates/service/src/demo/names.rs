//! Names that read well and belong to nobody.

use super::dice::Dice;

const GIVEN: &str = "Ada Amara Basil Bruno Cleo Dara Edie Elio Farah Felix Greta Hana Hugo Idris \
    Ines Juno Kenji Lena Milo Nadia Noor Otto Pia Quinn Ravi Rosa Soren Tess Uma Wren";

const FAMILY: &str = "Acornby Bramblewick Cinderpuff Dapplegate Elmwhistle Fiddlefern Gloamridge \
    Hazelsnap Inkpenny Jumbleton Kettlewhin Larkspindle Mossbutton Nettlefizz Oddlantern \
    Pebblequill Quillowby Rumblebrook Sprocketvale Thimblemere Umberdoodle Wobblestone";

const FIRMS: &str = "Aardvark Albatross Armadillo Axolotl Badger Beaver Bison Capybara Caribou \
    Chinchilla Cormorant Dodo Dormouse Echidna Ferret Flamingo Gecko Griffin Hedgehog Heron Ibex \
    Jackalope Kestrel Kraken Lemur Llama Magpie Manatee Marmot Meerkat Narwhal Newt Ocelot Okapi \
    Otter Pangolin Pelican Platypus Puffin Quokka Raccoon Salamander Tapir Toucan Unicorn Vole \
    Walrus Wombat Yak Yeti";

/// Distinct names of people, in random order.
pub(super) fn people(dice: &mut Dice) -> Vec<String> {
    let mut names: Vec<_> = GIVEN
        .split(' ')
        .flat_map(|given| FAMILY.split(' ').map(move |family| format!("{given} {family}")))
        .collect();
    dice.shuffle(&mut names);
    names
}

/// The first words of the fifty contractors' names, in random order.
pub(super) fn firms(dice: &mut Dice) -> Vec<&'static str> {
    let mut names: Vec<_> = FIRMS.split(' ').collect();
    dice.shuffle(&mut names);
    names
}
