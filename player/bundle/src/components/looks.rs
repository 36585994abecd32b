//! Where an entity is, what it looks like, and the cameras that show it.

use crate::schema::{AssetPath, EntityName, Names};
use crate::{choice, declare};

choice! {
    /// The built-in meshes.
    ShapeKind { Box = "box", Sphere = "sphere", Plane = "plane", Capsule = "capsule", Cylinder = "cylinder" }

    /// How a camera flattens the world.
    Projection #[non_exhaustive] { Perspective = "perspective", Orthographic = "orthographic" }
}

declare! {
    /// Places an entity, relative to its [parent](composing.md#nested-entities) if it has one. Without
    /// one, it stands at the origin.
    Component "transform" as Transform {
        /// In metres.
        position: [f32; 3] = [0.0; 3];
        /// In degrees, as Rx·Ry·Rz. With a `camera`, x is pitch and y is yaw: 0 faces +X and 90
        /// faces +Z.
        rotation: [f32; 3] = [0.0; 3];
        /// A negative scale mirrors.
        scale: [f32; 3] = [1.0; 3] => .uniform();
    }
    .positional("position rotation scale");

    /// Draws a model file.
    Component "model" as Model {
        /// A `.gltf`, `.glb`, `.fbx` or `.obj` file.
        path: AssetPath = AssetPath::default() => .required().naming(&[Names::MODEL_FILE]);
        /// Turns the textures upside down: v becomes 1 − v.
        flip_uvs: bool = false;
        /// Which scene of a glTF file, by name or by number from 0. Without it, the file's default.
        scene: Option<String> = None;
        /// Which of a glTF file's material variants.
        variant: Option<String> = None => .naming(&[Names::Variant]);
        /// Multiplies the lights in the file. 0 turns them off. Without it 1, except that a bare
        /// model's lights are dimmed to suit the picture.
        light_scale: Option<f32> = None => .non_negative();
        /// Whether the file's point and spot lights cast shadows. `<global_illumination>` makes that the default.
        light_shadows: bool = false;
        /// A camera of the file, by its node's name or by number from 0. As it stands at rest, it shows
        /// a stage that has no `camera` component.
        camera: Option<String> = None;
    }
    .positional("path flip_uvs")
    .fixed_but("light_shadows");

    /// Draws a built-in mesh, centred on the entity. Capsules and cylinders stand along Y, and a
    /// plane faces +Y.
    Component "shape" as Shape {
        /// Which mesh.
        kind: ShapeKind = ShapeKind::Box => .required();
        /// Half of a box's width, height and depth.
        half_extents: [f32; 3] = [0.5; 3] => .positive().uniform();
        /// Half of a plane's width (X) and depth (Z).
        half_size: [f32; 2] = [0.5; 2] => .positive().uniform();
        /// Of a sphere, capsule or cylinder.
        radius: f32 = 0.5 => .positive();
        /// Half the length of the straight part; a capsule's caps come on top.
        half_height: f32 = 0.5 => .positive();
    }
    .variant("box", "kind half_extents")
    .variant("sphere", "kind radius")
    .variant("plane", "kind half_size")
    .variant("capsule", "kind radius half_height")
    .variant("cylinder", "kind radius half_height")
    .conflicts("model")
    .fixed();

    /// The first camera in a stage renders; a stage without one is framed from the +Z side.
    Component "camera" as Camera #[non_exhaustive] {
        /// Moves the eye from the entity: right, up and back.
        offset: [f32; 3] = [0.0; 3];
        /// The direction that appears upright.
        world_up: [f32; 3] = [0.0, 1.0, 0.0] => .direction();
        /// The vertical field of view, in degrees.
        fov: f32 = 45.0 => .between(0.1, 179);
        /// Nothing nearer is drawn.
        near: f32 = 0.1 => .positive();
        /// Nothing farther is drawn.
        far: f32 = 1000.0 => .positive();
        /// How fast the eye catches up with the entity: the gap shrinks by e^(−`smoothing`) each
        /// second. 0 follows exactly. It is Bloss1's `lerp`.
        smoothing: f32 = 0.0 => .non_negative();
        /// A point to face at the start, in place of the transform's rotation.
        look_at: Option<[f32; 3]> = None;
        /// An [entity](composing.md#references) that the view turns to at every tick.
        target: Option<EntityName> = None;
        /// An `orthographic` camera draws things at one size, however far away they are.
        projection: Projection = Projection::Perspective;
        /// Of an orthographic view, in metres.
        height: f32 = 10.0 => .between(0.000001, 1e9);
    }
    .positional("offset world_up fov near far smoothing");
}
