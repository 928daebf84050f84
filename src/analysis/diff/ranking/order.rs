//! Which outcomes stand above which others, as far as that is known.

/// A relation between outcomes, each known by its position in one list.
#[derive(Clone)]
pub struct Order {
    /// Whether the outcome of a row stands above that of a column.
    above: Vec<Vec<bool>>,
}

impl Order {
    pub fn new(count: usize, is_above: impl Fn(usize, usize) -> bool) -> Self {
        let row = |high| {
            (0..count)
                .map(|low| high != low && is_above(high, low))
                .collect()
        };
        Self {
            above: (0..count).map(row).collect(),
        }
    }

    /// Each outcome of `line` above those before it.
    pub fn of_line(count: usize, line: &[usize]) -> Self {
        let place = |outcome| line.iter().position(|&own| own == outcome);
        Self::new(count, |high, low| {
            place(low).is_some() && place(high) > place(low)
        })
    }

    fn count(&self) -> usize {
        self.above.len()
    }

    pub fn reversed(&self) -> Self {
        Self::new(self.count(), |high, low| self.above[low][high])
    }

    /// Whether some pair stands the same way in both.
    pub fn shares_a_pair(&self, other: &Self) -> bool {
        let mut pairs = self
            .above
            .iter()
            .flatten()
            .zip(other.above.iter().flatten());
        pairs.any(|(&own, &other)| own && other)
    }

    /// What either says. Where they disagree, each outcome is above the other, and no tier parts them.
    pub fn with(&self, other: &Self) -> Self {
        Self::new(self.count(), |high, low| {
            self.above[high][low] || other.above[high][low]
        })
    }

    /// The outcomes from the lowest up, cut wherever all that follow are above all before. One that
    /// is compared with no other is left out.
    pub fn tiers(&self) -> Vec<Vec<usize>> {
        let above = self.with_what_follows();
        let all = 0..self.count();
        let is_compared = |&own: &usize| {
            all.clone()
                .any(|other| above[own][other] || above[other][own])
        };
        let beats = |high: usize, low: usize| above[high][low] && !above[low][high];

        let mut line: Vec<usize> = all.clone().filter(is_compared).collect();
        line.sort_by_key(|&high| all.clone().filter(|&low| beats(high, low)).count());

        let mut tiers = Vec::new();
        let mut start = 0;
        for cut in 1..=line.len() {
            let (lower, higher) = line.split_at(cut);
            if higher
                .iter()
                .all(|&high| lower.iter().all(|&low| beats(high, low)))
            {
                let mut tier = lower[start..].to_vec();
                tier.sort_unstable();
                tiers.push(tier);
                start = cut;
            }
        }
        tiers
    }

    /// Adds each pair that follows from two others.
    fn with_what_follows(&self) -> Vec<Vec<bool>> {
        let mut above = self.above.clone();
        for middle in 0..self.count() {
            let below_middle = above[middle].clone();
            for row in above.iter_mut().filter(|row| row[middle]) {
                for (cell, &is_below) in row.iter_mut().zip(&below_middle) {
                    *cell |= is_below;
                }
            }
        }
        above
    }
}
