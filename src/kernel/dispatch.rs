//! Choosing the instructions at run time, so that one binary is fast on every processor.

#![allow(unsafe_code)]

use std::fmt;
use std::str::FromStr;

use super::vector::{Job, Words};
use crate::error::Error;

/// A set of vector instructions that this processor is known to have.
///
/// Every kernel gives the same cells. The names are `portable`, `avx2`, `avx512` and `neon`;
/// `auto` parses as [`Kernel::best`].
///
/// ```
/// use lifejump::Kernel;
///
/// assert!(Kernel::available().contains(&"portable".parse()?));
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kernel(Instructions);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Instructions {
    Portable,
    Neon,
    Avx2,
    Avx512,
}

impl Instructions {
    const SLOWEST_FIRST: [Self; 4] = [Self::Portable, Self::Neon, Self::Avx2, Self::Avx512];

    fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Neon => "neon",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    /// The only way to make a [`Kernel`].
    fn detect(self) -> Option<Kernel> {
        let present = match self {
            Self::Portable => true,
            #[cfg(target_arch = "aarch64")]
            Self::Neon => std::arch::is_aarch64_feature_detected!("neon"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2") && has_bit_manipulation(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx2")
                    && has_bit_manipulation()
            }
            _ => false,
        };
        present.then_some(Kernel(self))
    }
}

#[cfg(target_arch = "x86_64")]
fn has_bit_manipulation() -> bool {
    is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

impl Kernel {
    /// The fastest kernel that this processor has.
    pub fn best() -> Self {
        let mut fastest_first = Instructions::SLOWEST_FIRST.into_iter().rev();
        fastest_first.find_map(Instructions::detect).unwrap_or(Self(Instructions::Portable))
    }

    /// Every kernel that this processor has, the slowest first.
    pub fn available() -> Vec<Self> {
        Instructions::SLOWEST_FIRST.into_iter().filter_map(Instructions::detect).collect()
    }

    /// Whether it looks up a vector of bytes in a small table with one instruction.
    pub(crate) fn can_shuffle(self) -> bool {
        matches!(self.0, Instructions::Avx2 | Instructions::Avx512)
    }

    /// Runs `job` on this kernel's vectors.
    #[inline]
    pub(crate) fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            #[cfg(target_arch = "aarch64")]
            // SAFETY: `detect` found NEON, or this value would not exist.
            Instructions::Neon => unsafe { super::neon::run_neon(job) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `detect` found AVX2 and BMI, or this value would not exist.
            Instructions::Avx2 => unsafe { super::x86::run_avx2(job) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `detect` found AVX-512F and BMI, or this value would not exist.
            Instructions::Avx512 => unsafe { super::x86::run_avx512(job) },
            _ => job.run::<Words<2>>(),
        }
    }
}

impl Default for Kernel {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name())
    }
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        if name.eq_ignore_ascii_case("auto") {
            return Ok(Self::best());
        }
        let mut known = Instructions::SLOWEST_FIRST.into_iter();
        let named = known.find(|instructions| name.eq_ignore_ascii_case(instructions.name()));
        named.and_then(Instructions::detect).ok_or_else(|| {
            let fault = match named {
                Some(missing) => format!("this processor lacks {}", missing.name()),
                None => format!("there is no kernel called {name:?}"),
            };
            let choices: Vec<_> = Self::available().iter().map(Self::to_string).collect();
            Error::Unsupported(format!("{fault}; choose from auto, {}", choices.join(", ")))
        })
    }
}
