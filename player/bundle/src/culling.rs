//! A tree over the meshes of a stage that stand still, in which those that are near each other lie together.
//!
//! It holds only their order and where it splits. Boxes are fitted to it at load, to what is really drawn.

use bytemuck::{Pod, Zeroable};

/// Any tree that halves what it holds is far shallower.
const DEEPEST: usize = 96;

/// One mesh of one entity.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Member {
    pub entity: u32,
    /// Counts through the parts of all the nodes of the entity's model.
    pub part: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CullingTree {
    /// Each node holds a run of them.
    pub members: Vec<Member>,
    /// For each node, before its children: how many members its first child has, or 0 if it is a leaf.
    pub splits: Vec<u32>,
}

impl CullingTree {
    pub fn encode(&self) -> Vec<u8> {
        [
            &(self.members.len() as u32).to_le_bytes(),
            bytemuck::cast_slice(&self.members),
            bytemuck::cast_slice(&self.splits),
        ]
        .concat()
    }

    /// `None` unless the splits make one tree over all the members.
    pub fn decode(section: &[u8]) -> Option<Self> {
        let (count, rest) = section.split_first_chunk().filter(|_| section.len().is_multiple_of(4))?;
        let count = u32::from_le_bytes(*count);
        let (members, splits) = rest.split_at_checked((count as usize).checked_mul(size_of::<Member>())?)?;
        let tree =
            Self { members: bytemuck::pod_collect_to_vec(members), splits: bytemuck::pod_collect_to_vec(splits) };
        let mut waiting = vec![(count, 0)];
        for &first in &tree.splits {
            let (count, depth) = waiting.pop().filter(|&(count, depth)| first < count && depth < DEEPEST)?;
            if first > 0 {
                waiting.extend([(count - first, depth + 1), (first, depth + 1)]);
            }
        }
        waiting.is_empty().then_some(tree)
    }
}

#[test]
fn only_splits_that_make_one_whole_tree_are_read() {
    let decodes = |count: u32, splits: &[u32]| {
        let tree = CullingTree {
            members: (0..count).map(|entity| Member { entity, part: 1 }).collect(),
            splits: splits.to_vec(),
        };
        CullingTree::decode(&tree.encode()) == Some(tree)
    };
    assert!(decodes(5, &[0]) && decodes(5, &[2, 1, 0, 0, 0]));
    assert!(![&[][..], &[5, 0, 0], &[2, 0], &[2, 2, 0, 0, 0], &[0, 0]].iter().any(|splits| decodes(5, splits)));
    assert!(!decodes(0, &[0]) && !decodes(201, &[[1, 0].repeat(200), vec![0]].concat()));
    assert_eq!(CullingTree::decode(&[255; 8]), None);
}
