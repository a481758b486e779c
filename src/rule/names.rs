//! The common names of rules. A rule file of the same name goes before any of them.

use super::von_neumann::Variant;

/// What a name stands for.
#[derive(Clone, Copy)]
pub(super) enum Named {
    /// A rule string.
    Lists(&'static str),
    WireWorld,
    VonNeumann(Variant),
}

/// Each is its words, in small letters.
const NICKNAMES: &[(&str, &str)] = &[
    ("2x2", "b36/s125"),
    ("34 life", "b34/s34"),
    ("amoeba", "b357/s1358"),
    ("anneal", "b4678/s35678"),
    ("assimilation", "b345/s4567"),
    ("brian s brain", "/2/3"),
    ("coagulations", "b378/s235678"),
    ("conway", "b3/s23"),
    ("conway s life", "b3/s23"),
    ("coral", "b3/s45678"),
    ("day and night", "b3678/s34678"),
    ("day night", "b3678/s34678"),
    ("diamoeba", "b35678/s5678"),
    ("dry life", "b37/s23"),
    ("eight life", "b3/s238"),
    ("flock", "b3/s12"),
    ("gnarl", "b1/s1"),
    ("high life", "b36/s23"),
    ("honey life", "b38/s238"),
    ("life", "b3/s23"),
    ("life without death", "b3/s012345678"),
    ("live free or die", "b2/s0"),
    ("long life", "b345/s5"),
    ("maze", "b3/s12345"),
    ("mazectric", "b3/s1234"),
    ("morley", "b368/s245"),
    ("move", "b368/s245"),
    ("pedestrian life", "b38/s23"),
    ("replicator", "b1357/s1357"),
    ("seeds", "b2/s"),
    ("serviettes", "b234/s"),
    ("stains", "b3678/s235678"),
    ("star wars", "345/2/4"),
    ("t life", "b3/s2-i34q"),
    ("walled cities", "b45678/s2345"),
];

const BUILT_IN: [(&str, Named); 6] = [
    ("wire world", Named::WireWorld),
    ("jvn 29", Named::VonNeumann(Variant::JvN29)),
    ("nobili 32", Named::VonNeumann(Variant::Nobili32)),
    ("jvn 32", Named::VonNeumann(Variant::Nobili32)),
    ("hutton 32", Named::VonNeumann(Variant::Hutton32)),
    ("mod jvn 32", Named::VonNeumann(Variant::Hutton32)),
];

/// What `text` names, if anything. It is in small letters, and has no spaces.
///
/// One mark may stand between two words and none elsewhere, as `Conway--` is another rule's name.
pub(super) fn find(text: &str) -> Option<Named> {
    let text = text.replace('&', "and");
    let fits = |name: &str| {
        let mut words = name.split(' ');
        let first = words.next().and_then(|word| text.strip_prefix(word));
        let after = |rest: &'_ str, word: &str| {
            let mark = rest.chars().next().filter(|&mark| "-_'’".contains(mark));
            let start = mark.map_or(0, char::len_utf8);
            rest[start..].starts_with(word).then_some(start + word.len())
        };
        first.and_then(|rest| words.try_fold(rest, |rest, word| Some(&rest[after(rest, word)?..])))
            == Some("")
    };
    let nicknames = NICKNAMES.iter().map(|&(name, lists)| (name, Named::Lists(lists)));
    nicknames.chain(BUILT_IN).find(|(name, _)| fits(name)).map(|(_, named)| named)
}
