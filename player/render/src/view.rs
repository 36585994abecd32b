//! Cameras, and the views that a frame is drawn from: the camera's own, and its images in water.

use bloss_bundle::Bounds;
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    /// Unit vectors at right angles.
    pub forward: Vec3,
    pub up: Vec3,
    /// Vertical, in degrees.
    pub fov: f32,
    pub near: f32,
    pub far: f32,
    /// Of an orthographic view, in metres.
    pub height: Option<f32>,
}

impl Camera {
    pub(crate) fn right(&self) -> Vec3 {
        self.forward.cross(self.up)
    }

    pub(crate) fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.eye).dot(self.forward)
    }

    /// What things are sorted by.
    pub(crate) fn distance_to(&self, point: Vec3) -> f32 {
        if self.height.is_some() { self.depth_of(point) } else { self.eye.distance(point) }
    }

    /// Where the ray that sees `point` starts.
    pub(crate) fn origin_of(&self, point: Vec3) -> Vec3 {
        if self.height.is_some() { point - self.forward * self.depth_of(point) } else { self.eye }
    }

    /// Half the width and height of a view in perspective, one metre ahead.
    pub(crate) fn slopes(&self, aspect: f32) -> Vec2 {
        Vec2::new(aspect, 1.0) * (self.fov.to_radians() / 2.0).tan()
    }

    /// Half the width and height of the view at a depth.
    pub(crate) fn half_view(&self, aspect: f32, depth: f32) -> Vec2 {
        self.height.map_or_else(|| self.slopes(aspect) * depth, |height| Vec2::new(aspect, 1.0) * height / 2.0)
    }

    /// Depth runs from 1 at the near plane to 0 at the far one, where floats are finest.
    pub(crate) fn projection(&self, aspect: f32) -> Mat4 {
        let half = self.half_view(aspect, 1.0);
        match self.height {
            Some(_) => directx::orthographic(-half.x, half.x, -half.y, half.y, self.far, self.near),
            None => directx::perspective(self.fov.to_radians(), aspect, self.far, self.near),
        }
    }
}

pub struct View {
    pub camera: Camera,
    pub size: [u32; 2],
    /// Of the camera's picture, which a mirror's rounded size may miss.
    pub aspect: f32,
    pub view_projection: Mat4,
    /// From clip space to the world, less the eye.
    pub to_world: Mat4,
    pub frustum: Frustum,
    pub is_mirror: bool,
}

impl View {
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        let aspect = size[0] as f32 / size[1] as f32;
        Self::projected(camera, size, aspect, camera.projection(aspect))
    }

    fn projected(camera: Camera, size: [u32; 2], aspect: f32, projection: Mat4) -> Self {
        let view_projection = projection * view::look_to_mat4(camera.eye, camera.forward, camera.up);
        let turn = view::look_to_mat4(Vec3::ZERO, camera.forward, camera.up);
        let to_world = turn.transpose() * projection.as_dmat4().inverse().as_mat4();
        Self {
            camera,
            size,
            aspect,
            view_projection,
            to_world,
            frustum: Frustum::new(view_projection),
            is_mirror: false,
        }
    }

    /// The view of what lies above `lowest`, as a level mirror shows it. It is an ordinary camera's, so
    /// that no triangle changes its winding, and its picture has left and right swapped.
    pub fn mirrored(&self, level: f32, lowest: f32, size: [u32; 2]) -> Self {
        let (Camera { eye, forward, up, far, .. }, flip) = (self.camera, Vec3::new(1.0, -1.0, 1.0));
        let camera =
            Camera { eye: eye.with_y(2.0 * level - eye.y), forward: forward * flip, up: up * flip, ..self.camera };
        // The near plane becomes the mirror's (Lengyel 2005). The scale keeps all of the view short of the far plane.
        let (above, scale) = match camera.height {
            Some(_) => (camera.eye.y - lowest, 1.0 / (far + camera.half_view(self.aspect, 0.0).length())),
            None => {
                ((camera.eye.y - lowest).min(-camera.near / 8.0), camera.slopes(self.aspect).extend(1.0).length_recip())
            }
        };
        let plane = Vec4::new(camera.right().y, camera.up.y, -camera.forward.y, above);
        let mut rows = camera.projection(self.aspect).transpose();
        rows.z_axis = rows.w_axis - plane * scale;
        Self { is_mirror: true, ..Self::projected(camera, size, self.aspect, rows.transpose()) }
    }
}

/// The six planes of a view, facing inwards (Gribb and Hartmann 2001).
#[derive(Clone, Copy)]
pub struct Frustum {
    planes: [Vec4; 6],
    /// Gives the sum of the distances to the left and the right plane.
    width: Vec4,
}

impl Frustum {
    pub const EVERYTHING: Self = Self { planes: [Vec4::W; 6], width: Vec4::ZERO };

    pub fn new(view_projection: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view_projection.row(row));
        let width = [w + x, w - x].map(|side| side / side.xyz().length()).iter().sum();
        Self { planes: [w + x, w - x, w + y, w - y, z, w - z], width }
    }

    /// Whether every plane has on its inside the corner that lies farthest in, or with a `side` of -1 farthest out.
    fn has_corners(&self, bounds: &Bounds, side: f32) -> bool {
        let (center, reach) = (bounds.center(), bounds.half_extents() * side);
        self.planes.iter().all(|plane| plane.xyz().dot(center) + plane.xyz().abs().dot(reach) + plane.w >= 0.0)
    }

    pub fn touches(&self, bounds: &Bounds) -> bool {
        self.has_corners(bounds, 1.0)
    }

    pub fn encloses(&self, bounds: &Bounds) -> bool {
        self.has_corners(bounds, -1.0)
    }

    /// About how wide the view is as deep as `point` lies.
    pub fn width_at(&self, point: Vec3) -> f32 {
        self.width.dot(point.extend(1.0))
    }
}
