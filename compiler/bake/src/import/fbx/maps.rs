//! The maps of materials: their images, and how each lies on the surface.

use super::find::check_image;
use super::{Importer, affine, left_out, mtl, obj};
use crate::blob::Blob;
use crate::files::Referenced;
use crate::import::image::{GreyMap, Pixels, Relief};
use crate::model::{Image, Origin};
use bloss_bundle::assets::{Map, Sampler, Slot, Wrap};
use bloss_scene::{Code, Problem};
use ufbx::Texture;

/// An image file that was found, with the texture that places it.
pub struct Found<'a> {
    pub name: String,
    pub bytes: Blob,
    pub texture: &'a Texture,
}

impl Importer<'_> {
    /// An image that is missing or in another format is only a warning, since these formats so often lose theirs.
    pub(super) fn find<'a>(&mut self, texture: Option<&'a Texture>) -> Result<Option<Found<'a>>, Problem> {
        let Some(texture) = texture else { return Ok(None) };
        let in_fbx = || {
            [&texture.raw_relative_filename, &texture.raw_filename, &texture.raw_absolute_filename]
                .map(|path| obj::decode(path))
        };
        let (start, written) = mtl::place(texture)
            .map_or_else(|| (String::new(), in_fbx().into()), |(start, path)| (start, vec![path.into()]));
        let paths: Vec<&str> = written.iter().map(|path| &**path).collect();
        let name = paths.iter().filter_map(|path| path.rsplit(['/', '\\']).next()).find(|name| !name.is_empty());
        let name = format!("#{}", name.unwrap_or(&texture.element.name));
        let found = match check_image(&texture.content) {
            _ if texture.content.is_empty() => self.finder.image(&paths, &start, self.warnings),
            Ok(()) => {
                let known = self.embedded.entry(texture.content.as_ptr());
                Ok(Referenced { name, bytes: known.or_insert_with(|| texture.content.to_vec().into()).clone() })
            }
            Err(problem) => self.finder.image(&paths, &start, self.warnings).map_err(|_| problem.within(&name)),
        };
        match found {
            Ok(Referenced { name, bytes }) => {
                if let Some(option) = mtl::ignored_option(texture) {
                    self.warn(format!("the option `{option}` of `{name}` is ignored"), "apply it to the image itself");
                }
                Ok(Some(Found { name, bytes, texture }))
            }
            Err(problem) if problem.code == Code::BadAsset => Err(problem),
            Err(problem) => {
                self.warnings.push(left_out("a texture is", problem));
                Ok(None)
            }
        }
    }

    /// One map from an image, and from grey images that each give one of its channels.
    pub(super) fn map<const N: usize>(
        &mut self,
        slot: Slot,
        base: Option<Found>,
        channels: [(GreyMap, Option<Found>); N],
        mesh: &ufbx::Mesh,
    ) -> Option<Map> {
        let channels: Vec<_> = channels.into_iter().filter_map(|(channel, found)| Some((channel, found?))).collect();
        let all: Vec<&Found> = base.iter().chain(channels.iter().map(|(_, found)| found)).collect();
        let (first, origins) = (*all.first()?, all.iter().map(|found| Origin::Model(found.name.clone())).collect());
        let placement @ (uv_set, uv_transform) = self.placement(first.texture, mesh);
        if let Some(other) = all.iter().find(|found| self.placement(found.texture, mesh) != placement) {
            let message =
                format!("`{}` is tiled and placed as `{}` is, since they become one texture", other.name, first.name);
            self.warn(message, "give both the same UV set and transform");
        }
        if uv_set > 1 {
            self.warn(
                format!("`{}` is on a third UV set, and is left out", first.name),
                "put it on one of the first two",
            );
            return None;
        }
        let texture = first.texture;
        let wrap =
            |mode| if mode == ufbx::WrapMode::Clamp || mtl::is_clamped(texture) { Wrap::Clamp } else { Wrap::Repeat };
        let sampler = Sampler { wrap: [texture.wrap_u, texture.wrap_v].map(wrap), ..Sampler::default() };
        let channels = channels.into_iter().map(|(channel, found)| (channel, found.bytes)).collect();
        let relief = if slot == Slot::Normal { Relief::Either } else { Relief::Normals };
        self.model
            .images
            .push(Image { origins, pixels: Pixels { base: base.map(|found| found.bytes), channels, relief } });
        Some(Map { slot, texture: self.model.images.len() as u32 - 1, uv_set, uv_transform, sampler })
    }

    /// The UV set and the transform.
    fn placement(&self, texture: &Texture, mesh: &ufbx::Mesh) -> (u32, [[f32; 3]; 2]) {
        let transform =
            if self.is_from_blender && !self.is_obj { blenders_transform(texture) } else { mtl::uv_transform(texture) };
        // The file's v runs up and ours runs down, both before its transform and after.
        let [ux, uy, _, vx, vy, _, _, _, _, x, y, _] = affine(&ufbx::transform_to_matrix(&transform)).to_cols_array();
        let rows = [[ux, -vx, vx + x], [-uy, vy, 1.0 - vy - y]].map(|row| row.map(|part| part + 0.0));
        let uv_set = mesh.uv_sets.iter().position(|set| !set.name.is_empty() && *set.name == *texture.uv_set);
        (
            uv_set.unwrap_or(0) as u32,
            if rows.as_flattened().iter().all(|part| part.abs() < 1e9) { rows } else { Map::UNTRANSFORMED },
        )
    }
}

/// Blender writes one over its scale, and its turn negated and in radians.
fn blenders_transform(texture: &Texture) -> ufbx::Transform {
    let ufbx::Transform { translation, scale, .. } = texture.uv_transform;
    let turn = ufbx::find_prop(&texture.element.props, "Rotation").map_or(0.0, |prop| -prop.value_vec4.z);
    let (z, w) = libm::sincos(turn / 2.0);
    let scale = ufbx::Vec3 { x: scale.x.recip(), y: scale.y.recip(), z: 1.0 };
    ufbx::Transform { translation, rotation: ufbx::Quat { x: 0.0, y: 0.0, z, w }, scale }
}
