use glam::{Affine3A, Mat3A, Vec3};
use serde::{Deserialize, Serialize};

/// An axis-aligned box: its least and its greatest corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds(pub [f32; 3], pub [f32; 3]);

impl Bounds {
    /// The smallest box around `points`, or `None` if there are none.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points
            .into_iter()
            .map(|point| (point, point))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .map(|(min, max)| Self(min.into(), max.into()))
    }

    pub fn centered(center: Vec3, half_extents: Vec3) -> Self {
        Self((center - half_extents).into(), (center + half_extents).into())
    }

    pub fn distance_to(&self, point: Vec3) -> f32 {
        point.distance(point.max(self.min()).min(self.max()))
    }

    pub fn min(&self) -> Vec3 {
        self.0.into()
    }

    pub fn max(&self) -> Vec3 {
        self.1.into()
    }

    pub fn center(&self) -> Vec3 {
        (self.min() + self.max()) * 0.5
    }

    pub fn half_extents(&self) -> Vec3 {
        (self.max() - self.min()) * 0.5
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.min().min(other.min()).into(), self.max().max(other.max()).into())
    }

    /// The box around this one after `transform`.
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        let center = transform.transform_point3(self.center());
        let reach = Mat3A::abs(&transform.matrix3) * self.half_extents();
        Self::centered(center, reach)
    }

    pub fn is_valid(&self) -> bool {
        self.half_extents().is_finite() && self.min().cmple(self.max()).all()
    }
}
