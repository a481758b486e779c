//! The colours of states, from state 0 up, as the users of each family know them.

/// Red, green and blue.
pub(super) type Colour = [u8; 3];

const GREY: u32 = 0x303030;

pub(super) const HISTORY: [u32; 7] =
    [GREY, 0x00ff00, 0x000080, 0xd8ffd8, 0xff0000, 0xffff00, 0x606060];

pub(super) const SUPER: [u32; 26] = [
    GREY, 0x00ff00, 0x0000a0, 0xffd8ff, 0xff0000, 0xffff00, 0x606060, 0xff69b4, 0x800080, 0x00bfff,
    0x004080, 0x40e0d0, 0x008040, 0xffffff, 0xff6347, 0xfa8072, 0xdb7093, 0xffa500, 0xf5deb3,
    0x00ffff, 0xc0c0c0, 0xc0ff80, 0xffb6c1, 0x00ff7f, 0x010101, 0xff007f,
];

pub(super) const INVESTIGATOR: [u32; 21] = [
    0x000000, 0x00ec5b, 0x00c0fe, 0xfe0000, 0xfefefe, 0x4b4b4b, 0xef29fe, 0x400080, 0xfee600,
    0x968000, 0x82c800, 0x007828, 0xfe8c00, 0x8c4600, 0x0000fe, 0xc0c0c0, 0x808080, 0xfe708c,
    0xae00a8, 0x00987f, 0x00493b,
];

pub(super) const WIREWORLD: [u32; 4] = [GREY, 0x0080ff, 0xffffff, 0xff8000];

/// Red to yellow under construction; arrows blue, green, red and purple; then the confluents.
pub(super) const VON_NEUMANN: [u32; 32] = [
    GREY, 0xff0000, 0xff8000, 0xff9414, 0xffa828, 0xffbc3c, 0xffd050, 0xffe464, 0xfff878, 0x5050ff,
    0x6464ff, 0x7878ff, 0x8c8cff, 0x10b010, 0x20c420, 0x38dc38, 0x58f858, 0xff3838, 0xff4c4c,
    0xff6060, 0xff7474, 0xb038ff, 0xbc50ff, 0xc868ff, 0xd480ff, 0x00ff80, 0xff8040, 0xffff80,
    0x20d8d8, 0x18b0b0, 0x18a0c8, 0x60e8ff,
];

pub(super) fn listed(colours: &[u32]) -> Vec<Colour> {
    colours.iter().map(|colour| [16, 8, 0].map(|shift| (colour >> shift) as u8)).collect()
}

/// From red to yellow on dark grey.
pub(super) fn gradient(states: usize) -> Vec<Colour> {
    let mut colours = listed(&vec![GREY; states]);
    spread(&mut colours[1..], [255, 0, 0], [255, 255, 0]);
    colours
}

/// Fills `colours` with even steps from `first` to `last`.
pub(super) fn spread(colours: &mut [Colour], first: Colour, last: Colour) {
    let steps = (colours.len() - 1).max(1) as f32;
    for (step, colour) in colours.iter_mut().enumerate() {
        *colour = [0, 1, 2].map(|channel| {
            let (from, to) = (f32::from(first[channel]), f32::from(last[channel]));
            (from + (to - from) * step as f32 / steps).round() as u8
        });
    }
}
