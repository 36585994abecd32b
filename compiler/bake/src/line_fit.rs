//! Fits a line of colours to each subset of a block, for BC6H and BC7: along its principal axis first, and then
//! by least squares for the indices that the last line gave. Each SIMD lane has a block of its own.
//!
//! Only sums, products, quotients and square roots are used, which every CPU rounds alike.

use std::array::from_fn;

pub const LANES: usize = 4;
pub type Lanes = wide::f32x4;
pub type Color = [Lanes; 3];
pub type Texels = [Color; 16];
pub type Line = [Color; 2];

/// Of the squares along a line, the share that its few steps leave as error.
const STEP_ERROR: f32 = 1.0 / 64.0;
const TINY: f32 = 1e-6;

#[inline(always)]
pub fn dot(a: Color, b: Color) -> Lanes {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub fn difference(a: Color, b: Color) -> Color {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub fn choose(mask: Lanes, yes: Color, no: Color) -> Color {
    [mask.select(yes[0], no[0]), mask.select(yes[1], no[1]), mask.select(yes[2], no[2])]
}

/// Floats as large as this constant have no fraction. Older CPUs have no instruction for it.
#[inline(always)]
pub fn rounded(value: Lanes) -> Lanes {
    const WHOLE_STEPS: f32 = 12_582_912.0;
    value + WHOLE_STEPS - WHOLE_STEPS
}

#[inline(always)]
pub fn within(value: Lanes, most: f32) -> Lanes {
    value.fast_max(Lanes::ZERO).fast_min(Lanes::splat(most))
}

/// Sums of red, green and blue, and of their products.
#[derive(Clone, Copy)]
pub struct Moments([Lanes; 9]);

/// A covariance matrix, times the count.
pub struct Spread([Color; 3]);

impl Moments {
    pub const ZERO: Self = Self([Lanes::ZERO; 9]);

    #[inline(always)]
    pub fn of([r, g, b]: Color) -> Self {
        Self([r, g, b, r * r, g * g, b * b, r * g, r * b, g * b])
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        Self(from_fn(|at| self.0[at] + other.0[at]))
    }

    #[inline(always)]
    pub fn minus(&self, other: &Self) -> Self {
        Self(from_fn(|at| self.0[at] - other.0[at]))
    }

    /// `share` is one over the count.
    #[inline(always)]
    pub fn spread(&self, share: Lanes) -> Spread {
        let [r, g, b, rr, gg, bb, rg, rb, gb] = self.0;
        let [mean_r, mean_g, mean_b] = [r * share, g * share, b * share];
        let [rg, rb, gb] = [rg - r * mean_g, rb - r * mean_b, gb - g * mean_b];
        Spread([[rr - r * mean_r, rg, rb], [rg, gg - g * mean_g, gb], [rb, gb, bb - b * mean_b]])
    }
}

impl Spread {
    /// What lies off the principal axis, and a share of what lies along it. The two smaller eigenvalues add up
    /// to about the sum of the principal minors over the trace.
    #[inline(always)]
    pub fn likely_error(&self) -> Lanes {
        let [[rr, rg, rb], [_, gg, gb], [_, _, bb]] = self.0;
        let (trace, minors) = (rr + gg + bb, rr * gg + (rr + gg) * bb - (rg * rg + rb * rb + gb * gb));
        minors / (trace + 0.01) + trace * STEP_ERROR
    }

    /// By power iteration, from the row of the channel that varies most.
    fn principal_axis(&self) -> Color {
        let trace = self.0[0][0] + self.0[1][1] + self.0[2][2] + TINY;
        let [red, green, blue] = self.0.map(|row| row.map(|part| part / trace));
        let start =
            choose(blue[2].simd_gt(red[0].fast_max(green[1])), blue, choose(green[1].simd_gt(red[0]), green, red));
        let axis = (0..2).fold(start, |axis, _| [dot(red, axis), dot(green, axis), dot(blue, axis)]);
        let length = (dot(axis, axis) + TINY).sqrt();
        axis.map(|part| part / length)
    }
}

/// How a format stores a line.
pub trait Storage {
    fn index_bits(&self) -> u32;

    /// The nearest line that it can store: as its codes, and as it decodes.
    fn quantised(&self, line: Line) -> (Line, Line);
}

pub struct Fit {
    /// The ends of each subset's line, as its storage codes them.
    pub codes: [Line; 2],
    pub indices: [Lanes; 16],
    /// The sum of squares.
    pub error: Lanes,
}

/// A block that is split into `N` subsets, which is 1 or 2.
pub struct Subsets<'a, const N: usize> {
    texels: &'a Texels,
    is_second: [Lanes; 16],
    counts: [Lanes; N],
    means: [Color; N],
    first_lines: [Line; N],
}

impl<'a, const N: usize> Subsets<'a, N> {
    pub fn new(texels: &'a Texels, is_second: [Lanes; 16]) -> Self {
        let zero = [Lanes::ZERO; 3];
        let mut this =
            Self { texels, is_second, counts: [Lanes::ZERO; N], means: [zero; N], first_lines: [[zero; 2]; N] };
        let counts = this.sums(|_| [Lanes::ONE]).map(|[count]| count);
        // Counted from one of the texels, the squares keep their last digits.
        let moments = this.sums(|at| Moments::of(difference(texels[at], texels[0])).0);
        for subset in 0..N {
            let (mean, share) = (
                from_fn(|channel| texels[0][channel] + moments[subset][channel] / counts[subset]),
                1.0 / counts[subset],
            );
            let axis = Moments(moments[subset]).spread(share).principal_axis();
            let mut reach = [Lanes::ZERO; 2];
            for (&texel, is_second) in texels.iter().zip(is_second) {
                let along = dot(difference(texel, mean), axis) & if subset == 1 { is_second } else { !is_second };
                reach = [reach[0].fast_min(along), reach[1].fast_max(along)];
            }
            this.first_lines[subset] = reach.map(|along| from_fn(|channel| mean[channel] + axis[channel] * along));
            (this.counts[subset], this.means[subset]) = (counts[subset], mean);
        }
        this
    }

    #[inline(always)]
    fn sums<const M: usize>(&self, terms: impl Fn(usize) -> [Lanes; M]) -> [[Lanes; M]; N] {
        let (mut all, mut second) = ([Lanes::ZERO; M], [Lanes::ZERO; M]);
        for at in 0..16 {
            let terms = terms(at);
            for index in 0..M {
                all[index] += terms[index];
                if N == 2 {
                    second[index] += terms[index] & self.is_second[at];
                }
            }
        }
        from_fn(|subset| if subset == 1 { second } else { from_fn(|index| all[index] - second[index]) })
    }

    #[inline(always)]
    fn own(&self, at: usize, colors: &[Color; N]) -> Color {
        if N == 2 { choose(self.is_second[at], colors[N - 1], colors[0]) } else { colors[0] }
    }

    /// Each subset keeps the best line of any round.
    pub fn fit(&self, mode: &impl Storage, rounds: usize) -> Fit {
        let mut best = Fit { codes: [self.first_lines[0]; 2], indices: [Lanes::ZERO; 16], error: Lanes::ZERO };
        let (mut lines, mut least) = (self.first_lines, [Lanes::splat(f32::MAX); N]);
        for round in 1..=rounds {
            let stored = lines.map(|line| mode.quantised(line));
            let (indices, weights, errors) = self.assign(stored.map(|(_, line)| line), mode);
            let is_better: [Lanes; N] = from_fn(|subset| errors[subset].simd_lt(least[subset]));
            for subset in 0..N {
                least[subset] = least[subset].fast_min(errors[subset]);
                best.codes[subset] =
                    from_fn(|end| choose(is_better[subset], stored[subset].0[end], best.codes[subset][end]));
            }
            for ((kept, index), is_second) in best.indices.iter_mut().zip(indices).zip(self.is_second) {
                *kept = is_second.select(is_better[N - 1], is_better[0]).select(index, *kept);
            }
            if round < rounds {
                lines = self.refined(&weights);
            }
        }
        Fit { error: least.into_iter().fold(Lanes::ZERO, |sum, error| sum + error), ..best }
    }

    /// Each texel's index and its share of the way along the line, and the error of each subset as it decodes.
    #[inline(always)]
    fn assign(&self, lines: [Line; N], mode: &impl Storage) -> ([Lanes; 16], [Lanes; 16], [Lanes; N]) {
        let last = ((1 << mode.index_bits()) - 1) as f32;
        let (starts, ways) = (lines.map(|line| line[0]), lines.map(|[start, end]| difference(end, start)));
        let steps = ways.map(|way| last / (dot(way, way) + TINY));
        let (mut indices, mut weights, mut errors) = ([Lanes::ZERO; 16], [Lanes::ZERO; 16], [Lanes::ZERO; 16]);
        for at in 0..16 {
            let (offset, way) = (difference(self.texels[at], self.own(at, &starts)), self.own(at, &ways));
            let steps = if N == 2 { self.is_second[at].select(steps[N - 1], steps[0]) } else { steps[0] };
            let decode = |index: Lanes| {
                let weight = rounded(index * (64.0 / last)) * (1.0 / 64.0);
                // The decoder rounds halves up.
                let miss = difference(offset, from_fn(|channel| rounded(way[channel] * weight + 1.0 / 256.0)));
                (weight, dot(miss, miss))
            };
            if N == 2 {
                indices[at] = rounded(within(dot(offset, way) * steps, last));
                (weights[at], errors[at]) = decode(indices[at]);
                continue;
            }
            // Steps this fine are moved by the rounding, so the nearest on the line may not decode best.
            let lower = rounded(within(dot(offset, way) * steps - 0.5, last - 1.0));
            let (below, above) = (decode(lower), decode(lower + 1.0));
            let is_above = above.1.simd_lt(below.1);
            indices[at] = lower + (Lanes::ONE & is_above);
            (weights[at], errors[at]) = (is_above.select(above.0, below.0), above.1.fast_min(below.1));
        }
        (indices, weights, self.sums(|at| [errors[at]]).map(|[error]| error))
    }

    #[inline(always)]
    fn refined(&self, weights: &[Lanes; 16]) -> [Line; N] {
        let sums = self.sums(|at| {
            let (weight, [red, green, blue]) = (weights[at], self.texels[at]);
            [weight * red, weight * green, weight * blue, weight, weight * weight]
        });
        from_fn(|subset| {
            let ([products @ .., total, squares], mean) = (sums[subset], self.means[subset]);
            let middle = total / self.counts[subset];
            // With all texels at one index, the line shrinks to their mean.
            let steepness = 1.0 / (squares - total * middle).fast_max(Lanes::splat(1e-3));
            let way: Color = from_fn(|channel| (products[channel] - total * mean[channel]) * steepness);
            [-middle, 1.0 - middle].map(|along| from_fn(|channel| mean[channel] + way[channel] * along))
        })
    }
}
