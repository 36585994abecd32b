//! The built-in components. Their doc comments are the text of docs/reference.md.

mod behaviour;
mod bodies;
mod characters;
mod effects;
mod gameplay;
mod landscape;
mod lights;
mod looks;
mod material;
mod menus;
mod relations;
mod sprite;

pub use behaviour::*;
pub use bodies::*;
pub use characters::*;
pub use effects::*;
pub use gameplay::*;
pub use landscape::*;
pub use lights::*;
pub use looks::*;
pub use material::*;
pub use menus::*;
pub use relations::*;
pub use sprite::*;

use crate::schema::{Declaration, Declared};

pub(crate) fn declarations() -> Vec<Declaration> {
    vec![
        Transform::declaration(),
        Attach::declaration(),
        Tags::declaration(),
        Model::declaration(),
        Shape::declaration(),
        Material::declaration(),
        Shader::declaration(),
        Terrain::declaration(),
        TerrainLayer::declaration(),
        Water::declaration(),
        Sprite::declaration(),
        Camera::declaration(),
        CameraController::declaration(),
        DirLight::declaration(),
        PointLight::declaration(),
        SpotLight::declaration(),
        Baked::declaration(),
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
        Script::declaration(),
        Hidden::declaration(),
        Character::declaration(),
        FirstPerson::declaration(),
        ThirdPerson::declaration(),
        OrbitCamera::declaration(),
        Seek::declaration(),
        Wander::declaration(),
        Projectile::declaration(),
        Lifetime::declaration(),
        Menu::declaration(),
        Button::declaration(),
        Panel::declaration(),
    ]
}
