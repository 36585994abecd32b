//! Counts of what a frame drew.

/// What one frame drew. An instance here is one mesh of one entity. Draw calls and triangles are those of
/// the camera's view: meshes, water, sprites, particles and text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    pub draw_calls: usize,
    pub instances: usize,
    pub culled: usize,
    pub triangles: usize,
    pub particles: usize,
    pub sprites: usize,
    pub glyphs: usize,
    /// Those that can reach the view.
    pub lights: usize,
    pub shadow_maps: usize,
    pub shadow_draw_calls: usize,
    pub shadow_triangles: usize,
    pub depth_draw_calls: usize,
    /// For the pictures that water mirrors.
    pub mirror_draw_calls: usize,
    /// Those that the frame had to wait for, since they were not made at load.
    pub new_pipelines: usize,
}

impl FrameStats {
    /// Each count after its name, for people to read.
    #[doc(hidden)]
    pub fn named(&self) -> [(&'static str, usize); 14] {
        [
            ("draw calls", self.draw_calls),
            ("instances", self.instances),
            ("culled", self.culled),
            ("triangles", self.triangles),
            ("particles", self.particles),
            ("sprites", self.sprites),
            ("glyphs", self.glyphs),
            ("lights", self.lights),
            ("shadow maps", self.shadow_maps),
            ("shadow draw calls", self.shadow_draw_calls),
            ("shadow triangles", self.shadow_triangles),
            ("depth draw calls", self.depth_draw_calls),
            ("mirror draw calls", self.mirror_draw_calls),
            ("new pipelines", self.new_pipelines),
        ]
    }

    pub(crate) fn add_draw(&mut self, triangles: usize) {
        self.draw_calls += 1;
        self.triangles += triangles;
    }
}
