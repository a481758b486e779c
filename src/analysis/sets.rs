//! Disjoint sets of indices (union-find), for gathering cells into objects.

#[derive(Clone)]
pub(super) struct Sets {
    /// Each index points to a smaller one in its set, or to itself if it is the smallest.
    parents: Vec<usize>,
}

impl Sets {
    pub fn new(len: usize) -> Self {
        Self { parents: (0..len).collect() }
    }

    /// The smallest member of the set that holds `index`.
    pub fn find(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }

    /// The number of sets.
    pub fn count(&self) -> usize {
        self.parents.iter().enumerate().filter(|&(index, &parent)| index == parent).count()
    }

    /// For each index, the number of its set, counting sets in order of their smallest members.
    pub fn labels(&self) -> Vec<usize> {
        let (mut labels, mut count) = (Vec::with_capacity(self.parents.len()), 0);
        for (index, &parent) in self.parents.iter().enumerate() {
            labels.push(if parent == index { count } else { labels[parent] });
            count += usize::from(parent == index);
        }
        labels
    }

    /// Deals one item per index into one list per set, keeping their order.
    pub fn gather<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let mut lists: Vec<Vec<T>> = (0..self.count()).map(|_| Vec::new()).collect();
        for (label, item) in self.labels().into_iter().zip(items) {
            lists[label].push(item);
        }
        lists
    }
}
