//! A plainer search of a navmesh: from triangle to triangle, with the way then pulled straight.
//!
//! polyanya knows a corner only by its X and Z, so it can miss a way through storeys that have the same plan.

use glam::{Vec3, Vec3Swizzles};
use rapier3d::prelude::TriMesh;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// For each triangle, the one across each of its edges.
pub struct Neighbours(Vec<[Option<u32>; 3]>);

fn edges(&[a, b, c]: &[u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

impl Neighbours {
    pub fn of(triangles: &[[u32; 3]]) -> Self {
        let owners = (0..).zip(triangles).flat_map(|(index, triangle)| edges(triangle).map(|edge| (edge, index)));
        let owners: HashMap<[u32; 2], u32> = owners.collect();
        Self(triangles.iter().map(|each| edges(each).map(|[from, to]| owners.get(&[to, from]).copied())).collect())
    }

    /// For each triangle, a number from 0 that it shares with all that it can reach.
    pub fn islands(&self) -> Vec<usize> {
        let (mut numbers, mut count) = (vec![None; self.0.len()], 0);
        for first in 0..self.0.len() {
            let (mut open, number) = (vec![first], count);
            count += usize::from(numbers[first].is_none());
            while let Some(next) = open.pop() {
                if numbers[next].is_none() {
                    numbers[next] = Some(number);
                    open.extend(self.0[next].iter().flatten().map(|&other| other as usize));
                }
            }
        }
        numbers.into_iter().flatten().collect()
    }

    /// The two ends of each edge that is crossed, by A* over their middles.
    fn gates(&self, ground: &TriMesh, (start, first): (Vec3, u32), (end, last): (Vec3, u32)) -> Option<Vec<[Vec3; 2]>> {
        // The bits of a float that is not negative sort as it does.
        let mut open = BinaryHeap::from([Reverse((0, first))]);
        let mut reached = HashMap::from([(first, (0.0, first, [start; 2]))]);
        loop {
            let Reverse((_, triangle)) = open.pop()?;
            if triangle == last {
                break;
            }
            let (cost, _, [left, right]) = reached[&triangle];
            for (edge, across) in edges(&ground.indices()[triangle as usize]).into_iter().zip(self.0[triangle as usize])
            {
                let gate = edge.map(|corner| ground.vertices()[corner as usize]);
                let middle = gate[0].midpoint(gate[1]);
                let cost: f32 = cost + middle.distance(left.midpoint(right));
                if let Some(across) = across.filter(|across| reached.get(across).is_none_or(|known| cost < known.0)) {
                    reached.insert(across, (cost, triangle, gate));
                    open.push(Reverse(((cost + middle.distance(end)).to_bits(), across)));
                }
            }
        }
        let back = std::iter::successors(Some(last), |triangle| Some(reached[triangle].1));
        let mut gates: Vec<_> =
            back.take_while(|&each| each != first).take(self.0.len()).map(|each| reached[&each].2).collect();
        gates.reverse();
        Some(gates)
    }

    /// Each end comes with its triangle.
    pub fn path(&self, ground: &TriMesh, start: (Vec3, u32), end: (Vec3, u32)) -> Vec<Vec3> {
        let Some(mut gates) = self.gates(ground, start, end) else { return vec![start.0] };
        gates.push([end.0; 2]);
        let (mut corners, mut next) = (vec![start.0], 0);
        while let Some((passed, corner)) = first_turn(corners[corners.len() - 1], &gates[next..]) {
            corners.push(corner);
            next += passed + 1;
        }
        corners.push(end.0);
        corners.dedup();
        corners.split_off(usize::from(corners.len() > 1))
    }
}

/// Narrows the view from `apex` gate by gate. Where one side crosses the other, the way turns round that other.
fn first_turn(apex: Vec3, gates: &[[Vec3; 2]]) -> Option<(usize, Vec3)> {
    let mut sides = [(0, apex); 2];
    for (index, gate) in gates.iter().enumerate() {
        for (side, inwards) in [(0, -1.0), (1, 1.0)] {
            let past = |(_, post): (usize, Vec3)| inwards * (post - apex).xz().perp_dot((gate[side] - apex).xz());
            if past(sides[1 - side]) > 0.0 {
                return Some(sides[1 - side]);
            } else if past(sides[side]) >= 0.0 {
                sides[side] = (index, gate[side]);
            }
        }
    }
    None
}
