//! The built-in components. Their doc comments are the text of docs/reference.md.

mod behaviour;
mod bodies;
mod effects;
mod looks;
mod material;
mod relations;

pub use behaviour::*;
pub use bodies::*;
pub use effects::*;
pub use looks::*;
pub use material::*;
pub use relations::*;

use crate::schema::{Declaration, Declared};

pub(crate) fn declarations() -> Vec<Declaration> {
    vec![
        Transform::declaration(),
        Attach::declaration(),
        Tags::declaration(),
        Model::declaration(),
        Shape::declaration(),
        Material::declaration(),
        Camera::declaration(),
        CameraController::declaration(),
        DirLight::declaration(),
        PointLight::declaration(),
        PhysicsObject::declaration(),
        Collider::declaration(),
        StateMachine::declaration(),
        State::declaration(),
        Transition::declaration(),
        Parameter::declaration(),
        TransformAnimation::declaration(),
        Hitpoints::declaration(),
        Timer::declaration(),
        ParticleSystem::declaration(),
        Text::declaration(),
        Sound::declaration(),
    ]
}
