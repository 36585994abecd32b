//! The surface of a shape or model.

use crate::schema::{AssetPath, Names};
use crate::{choice, declare};

choice! {
    /// What a material's alpha does.
    AlphaMode { Opaque = "opaque", Mask = "mask", Blend = "blend" }

    /// What a map shows outside the UVs from 0 to 1.
    Wrap { Repeat = "repeat", Mirror = "mirror", Clamp = "clamp" }

    /// How a surface answers light.
    Shading #[non_exhaustive] { Pbr = "pbr", BlinnPhong = "blinn_phong", Unlit = "unlit" }
}

#[expect(clippy::derivable_impls, reason = "the macro declares the enum")]
impl Default for Wrap {
    fn default() -> Self {
        Self::Repeat
    }
}

declare! {
    /// Sets a shape's surface, or overrides a model's materials. A factor or a map that is given
    /// replaces the model's factor and map, and if both are given they multiply. What is left out
    /// is kept. A shape starts as light grey (0.8), not metallic, with roughness 0.5. One with a
    /// `name` lies over the one without.
    Component "material" as Material {
        /// The base colour, linear.
        color: Option<[f32; 3]> = None => .between(0, 1).uniform().color();
        /// 0 for paint, wood or stone; 1 for bare metal.
        metallic: Option<f32> = None => .between(0, 1);
        /// 0 is a mirror and 1 is matte.
        roughness: Option<f32> = None => .between(0, 1);
        /// Overrides only the model's material of this name.
        name: Option<String> = None => .naming(&[Names::Material]);
        /// Radiance that the surface gives off. It lights other surfaces only through `<global_illumination>`.
        emissive: Option<[f32; 3]> = None => .non_negative().uniform().color();
        /// Opacity, which multiplies a map's alpha. Below 1 it selects `blend`, unless
        /// `alpha_mode` is given.
        alpha: Option<f32> = None => .between(0, 1);
        /// `opaque` ignores alpha, `mask` cuts holes, and `blend` shows what is behind.
        alpha_mode: Option<AlphaMode> = None;
        /// The alpha below which there is a hole. It selects `mask`, unless `alpha_mode` is given.
        alpha_cutoff: Option<f32> = None => .between(0, 1);
        /// Draws back faces too.
        double_sided: Option<bool> = None;
        /// Shows the base colour as it is, whatever the light.
        unlit: Option<bool> = None;
        /// Its [shading model](lighting.md#shading-models). Without it, that of `<render>`.
        shading: Option<Shading> = None;
        /// The Blinn-Phong exponent n, as another way to give the roughness (2/(n + 2))^¼.
        shininess: Option<f32> = None => .between(1, 100_000);
        /// Whether it casts shadows. Without it, all but clear glass does.
        shadows: Option<bool> = None;
        /// The index of refraction, which sets how much a non-metal reflects. The usual 1.5 gives 4%.
        ior: Option<f32> = None => .between(1, 1000);
        /// Scales a non-metal's reflection. 0 leaves none.
        specular: Option<f32> = None => .between(0, 1);
        /// Multiplies what a non-metal reflects head-on.
        specular_color: Option<[f32; 3]> = None => .between(0, 100).uniform().color();
        /// How much clear varnish lies over the surface.
        clearcoat: Option<f32> = None => .between(0, 1);
        /// Of the varnish.
        clearcoat_roughness: Option<f32> = None => .between(0, 1);
        /// The share of a non-metal that is [glass](lighting.md#glass-and-cloth), tinted by the base colour.
        transmission: Option<f32> = None => .between(0, 1);
        /// Of the glass, before the entity is scaled. At 0 it bends no light.
        thickness: Option<f32> = None => .non_negative();
        /// What is left of white light after `attenuation_distance` of the glass.
        attenuation_color: Option<[f32; 3]> = None => .between(0, 1).uniform().color();
        /// In metres. Without it, 1.
        attenuation_distance: Option<f32> = None => .between(0.000001, 1e9);
        /// The colour of the glow that cloth has at grazing angles.
        sheen_color: Option<[f32; 3]> = None => .between(0, 1).uniform().color();
        /// Widens the sheen.
        sheen_roughness: Option<f32> = None => .between(0, 1);
        /// Multiplies the slopes of the normal or height map.
        normal_scale: Option<f32> = None => .between(-1000, 1000);
        /// How much of the occlusion map applies.
        occlusion_strength: Option<f32> = None => .between(0, 1);
        /// An sRGB image. Its alpha counts in `mask` and `blend` mode.
        color_map: Option<AssetPath> = None;
        /// Opacity, from an image's alpha or else its grey. Unless the mode is chosen, it cuts holes
        /// if it is nearly all black and white, and else blends.
        alpha_map: Option<AssetPath> = None;
        /// A grey image, or the green of a packed one.
        roughness_map: Option<AssetPath> = None;
        /// A grey image, or the blue of a packed one.
        metallic_map: Option<AssetPath> = None;
        /// Roughness in green and metalness in blue, as in glTF and in ARM or ORM maps.
        roughness_metallic_map: Option<AssetPath> = None;
        /// In tangent space, with green up unless an [import rule](importing.md#import-rules) says otherwise.
        normal_map: Option<AssetPath> = None;
        /// A grey image that becomes the normal map. White stands above black by 1% of the image's width.
        height_map: Option<AssetPath> = None;
        /// A grey image, or the red of a packed one. It darkens the environment's light.
        occlusion_map: Option<AssetPath> = None;
        /// An sRGB image.
        emissive_map: Option<AssetPath> = None;
        /// An image's alpha, or else its grey.
        specular_map: Option<AssetPath> = None;
        /// An sRGB image.
        specular_color_map: Option<AssetPath> = None;
        /// A grey image, or the red of a packed one.
        clearcoat_map: Option<AssetPath> = None;
        /// A grey image, or the green of a packed one.
        clearcoat_roughness_map: Option<AssetPath> = None;
        /// The varnish's own normals. Without it, the varnish is smooth.
        clearcoat_normal_map: Option<AssetPath> = None;
        /// A grey image, or the red of a packed one.
        transmission_map: Option<AssetPath> = None;
        /// A grey image, or the green of a packed one.
        thickness_map: Option<AssetPath> = None;
        /// An sRGB image.
        sheen_color_map: Option<AssetPath> = None;
        /// An image's alpha, or else its grey.
        sheen_roughness_map: Option<AssetPath> = None;
        /// How many times every map repeats. A face of a shape runs from 0 to 1.
        uv_scale: Option<[f32; 2]> = None => .between(-100_000, 100_000).uniform();
        /// Turns the UVs of every map, in degrees, after `uv_scale`.
        uv_rotation: Option<f32> = None;
        /// Shifts the UVs of every map, last.
        uv_offset: Option<[f32; 2]> = None => .between(-100_000, 100_000).uniform();
        /// The UV set of the maps given here. Without it, they lie as the model's own maps do.
        uv_set: Option<u32> = None => .between(0, 1);
        /// For every map.
        wrap: Option<Wrap> = None;
        /// Gives every map's texels hard edges.
        pixelated: Option<bool> = None;
    }
    .positional("color metallic roughness")
    .one_for_each("name")
    .fixed_but("name color metallic roughness emissive alpha alpha_mode alpha_cutoff double_sided shading shininess shadows")
    .needs(&["shape", "model"]);

    /// Runs [your own WGSL](shaders.md) on the entity's surfaces. Other named arguments set the
    /// file's parameters.
    Component "shader" as Shader {
        /// A `.wgsl` file with a `surface` or a `displace` function, or both.
        path: AssetPath = AssetPath::default() => .required().naming(&[Names::File(&["wgsl"])]);
        /// Applies it only to the model's material of this name.
        material: Option<String> = None => .naming(&[Names::Material]);
        /// The farthest that `displace` moves a vertex, in metres. It keeps the entity from being culled too soon.
        reach: f32 = 1.0 => .non_negative();
    }
    .positional("path")
    .open()
    .needs(&["shape", "model"]);
}

impl Material {
    /// The mode that it states or implies.
    pub fn chosen_alpha_mode(&self) -> Option<AlphaMode> {
        let blend = self.alpha.filter(|&alpha| alpha < 1.0).map(|_| AlphaMode::Blend);
        self.alpha_mode.or(self.alpha_cutoff.map(|_| AlphaMode::Mask)).or(blend)
    }

    /// Those of an entity's components that apply to the material called `name`, lowest first.
    pub fn layers<'a, T: AsRef<Self>>(all: &'a [T], name: &'a str) -> impl Iterator<Item = &'a T> {
        let called = move |wanted| all.iter().filter(move |each| each.as_ref().name.as_deref() == wanted);
        called(None).chain(called(Some(name)))
    }
}

impl AsRef<Self> for Material {
    fn as_ref(&self) -> &Self {
        self
    }
}
