//! The built-in components. Their doc comments are the text of docs/reference.md.

mod behaviour;
mod bodies;
mod effects;
mod looks;
mod material;

pub use behaviour::*;
pub use bodies::*;
pub use effects::*;
pub use looks::*;
pub use material::*;

use crate::schema::{Declaration, Declared};

pub(crate) fn declarations() -> Vec<Declaration> {
    vec![
        Transform::declaration(),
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
