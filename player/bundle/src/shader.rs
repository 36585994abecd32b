//! Users' shaders, as the compiler has checked and rewritten them.

use crate::schema::Value;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub const MOST_PARAMETERS: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shader {
    /// The file as the scene names it.
    pub source: String,
    /// WGSL in which every name at the top level starts with `user_`.
    pub code: String,
    pub parameters: Vec<Parameter>,
    /// It is a post pass, and not a material.
    pub is_pass: bool,
    pub displaces: bool,
    pub discards: bool,
    pub reads_depth: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// From one to four numbers.
    pub default: Vec<f32>,
}

/// A shader of the bundle on one entity.
#[derive(Clone, Debug)]
pub struct ShaderUse {
    pub shader: u32,
    /// One for each of the shader's parameters.
    pub values: Arc<[[f32; 4]]>,
    /// The only material of the model that it applies to.
    pub material: Option<Arc<str>>,
    /// The farthest that it moves a vertex.
    pub reach: f32,
}

impl Shader {
    /// The value of each parameter: the last that is given, or else its default.
    pub fn values(&self, given: &[(String, Value)]) -> Vec<[f32; 4]> {
        let value = |Parameter { name, default }: &Parameter| match given.iter().rfind(|(each, _)| each == name) {
            Some((_, value)) => padded(&value.numbers().map(|number| number as f32).collect::<Vec<_>>()),
            None => padded(default),
        };
        self.parameters.iter().map(value).collect()
    }

    /// The index of the parameter of this name, if `count` numbers can set it.
    pub fn parameter(&self, name: &str, count: usize) -> Option<usize> {
        self.parameters.iter().position(|each| each.name == name && [1, each.default.len()].contains(&count))
    }
}

/// One number stands for all four.
pub fn padded(numbers: &[f32]) -> [f32; 4] {
    std::array::from_fn(|index| numbers.get(index).or(numbers.first()).copied().unwrap_or(0.0))
}
