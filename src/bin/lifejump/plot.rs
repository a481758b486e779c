//! The plot of `series --plot`.

use lifejump::BigUint;

pub struct Plot;

impl Plot {
    pub fn check(_: &std::path::Path) -> anyhow::Result<Self> {
        anyhow::bail!("plots are not written yet")
    }

    pub fn save(&self, _: &[(BigUint, BigUint)], _: bool) -> anyhow::Result<()> {
        anyhow::bail!("plots are not written yet")
    }
}
