//! One generation as it is to be drawn: which cells, and which part of the plane holds them.

use std::borrow::Borrow;

use num_bigint::BigUint;

use crate::{Pattern, Rect, Result, Universe};

/// The present generation of a universe, ready to draw. `U` is `Universe` or `&Universe`.
#[derive(Debug)]
pub struct Scene<U = Universe> {
    universe: U,
    folded: Option<Pattern>,
    edges: Option<Rect>,
    extent: Option<Rect>,
}

/// What a picture may take for each character or pixel.
const BYTES_FOR_A_DOT: usize = 8;

impl Universe {
    /// The present generation, folded if a width and a height are given. Remembered results are
    /// dropped if they leave no room for a picture of this `size`, in characters or in pixels.
    pub fn scene(
        &mut self,
        fold: Option<(&BigUint, &BigUint)>,
        size: (u32, u32),
    ) -> Result<Scene<&Self>> {
        let bytes =
            (size.0 as usize).saturating_mul(size.1 as usize).saturating_mul(BYTES_FOR_A_DOT);
        let limits = self.limits();
        let picture = limits.reserve(bytes.min(limits.memory_available()));
        self.make_room();
        drop(picture);
        fold.map_or_else(
            || Ok(Scene::new(&*self)),
            |(width, height)| Scene::folded(&*self, width, height),
        )
    }
}

impl<U: Borrow<Universe>> Scene<U> {
    /// The cells of `universe`, on its grid.
    pub fn new(universe: U) -> Self {
        let (grid, pattern) = (universe.borrow().grid(), universe.borrow().pattern());
        let edges = grid.rect();
        let extent = edges.clone().or_else(|| {
            let mut extent = pattern.bounds()?;
            if let Some(width) = grid.width() {
                (extent.x, extent.width) = (0.into(), width.clone());
            }
            if let Some(height) = grid.height() {
                (extent.y, extent.height) = (0.into(), height.clone());
            }
            Some(extent)
        });
        Self { universe, folded: None, edges, extent }
    }

    /// The cells of `universe`, [folded](Pattern::fold) onto `width` by `height`.
    pub fn folded(universe: U, width: &BigUint, height: &BigUint) -> Result<Self> {
        let folded = Some(universe.borrow().pattern().fold(width, height)?);
        let edges = Some(Rect::new(0, 0, width.clone(), height.clone()));
        Ok(Self { universe, folded, extent: edges.clone(), edges })
    }

    /// The universe, for its generation, rule and grid.
    pub fn universe(&self) -> &Universe {
        self.universe.borrow()
    }

    /// The cells to draw.
    pub fn pattern(&self) -> &Pattern {
        self.folded.as_ref().unwrap_or(self.universe().pattern())
    }

    /// The whole of a finite grid or a folded view.
    pub fn edges(&self) -> Option<&Rect> {
        self.edges.as_ref()
    }

    /// What a picture of everything must cover: the live cells, and each side that the grid bounds.
    pub fn extent(&self) -> Option<&Rect> {
        self.extent.as_ref()
    }

    /// The extent, grown to keep what `earlier` generations covered.
    pub fn extent_with(&self, earlier: Option<Rect>) -> Option<Rect> {
        self.extent.clone().into_iter().chain(earlier).reduce(|a, b| a.hull(&b))
    }
}
