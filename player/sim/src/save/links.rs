//! Rapier follows the links in its trees and graphs until they end, so a loop in a save would hang a tick. It keeps
//! them private, and they are read here from the bytes that it wrote.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Links {
    world: World,
}

#[derive(Deserialize)]
struct World {
    broad_phase: BroadPhase,
    narrow_phase: NarrowPhase,
}

#[derive(Deserialize)]
struct BroadPhase {
    tree: Tree,
}

#[derive(Deserialize)]
pub struct Tree {
    nodes: Vec<Fork>,
    /// For each fork, twice the index of the one above, plus 1 on the right.
    parents: Vec<usize>,
}

#[derive(Deserialize)]
struct Fork {
    left: Branch,
    right: Branch,
}

#[derive(Deserialize)]
struct Branch {
    children: usize,
    /// The count of its leaves, under two bits of flags.
    data: u32,
}

#[derive(Deserialize)]
struct NarrowPhase {
    contact_graph: Interactions,
    intersection_graph: Interactions,
}

#[derive(Deserialize)]
struct Interactions {
    graph: Graph,
}

#[derive(Deserialize)]
struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

/// It starts a list of the edges that leave it, and one of those that reach it.
#[derive(Deserialize)]
struct Node {
    next: [usize; 2],
}

#[derive(Deserialize)]
struct Edge {
    next: [usize; 2],
    prev: [usize; 2],
    node: [usize; 2],
}

impl Links {
    pub fn all_end(&self) -> bool {
        let World { broad_phase, narrow_phase } = &self.world;
        let graphs = [&narrow_phase.contact_graph, &narrow_phase.intersection_graph];
        broad_phase.tree.has_no_loop() && graphs.iter().all(|each| each.graph.has_no_loop())
    }
}

impl Tree {
    /// If each fork names the one branch that leads to it, none is reached twice.
    pub fn has_no_loop(&self) -> bool {
        let leaves = |branch: &Branch| branch.data << 2 >> 2;
        let Some(root) = self.nodes.first() else { return true };
        if leaves(&root.right) == 0 {
            return leaves(&root.left) == 1;
        }
        let mut waiting = vec![0];
        while let Some(index) = waiting.pop() {
            let Some(Fork { left, right }) = self.nodes.get(index) else { return false };
            for (side, branch) in [left, right].into_iter().enumerate().filter(|(_, branch)| leaves(branch) != 1) {
                if branch.children == 0 || self.parents.get(branch.children) != Some(&(2 * index + side)) {
                    return false;
                }
                waiting.push(branch.children);
            }
        }
        true
    }
}

impl Graph {
    /// Each edge is in one list of each kind, and names its node and the edge before it. So none is reached twice.
    fn has_no_loop(&self) -> bool {
        const END: usize = u32::MAX as usize;
        (0..2).all(|kind| {
            let mut reached = 0;
            for (index, node) in self.nodes.iter().enumerate() {
                let (mut before, mut at) = (END, node.next[kind]);
                while at != END {
                    let fits = |edge: &&Edge| edge.prev[kind] == before && edge.node[kind] == index;
                    let Some(edge) = self.edges.get(at).filter(fits) else { return false };
                    (before, at, reached) = (at, edge.next[kind], reached + 1);
                }
            }
            reached == self.edges.len()
        })
    }
}
