//! The three kinds of light.

use crate::declare;

declare! {
    /// Light from far away, such as the sun.
    Component "dir_light" as DirLight {
        /// What [Blinn-Phong](lighting.md#shading-models) surfaces get whichever way they face.
        ambient: [f32; 3] = [0.0; 3] => .non_negative().uniform().color();
        /// Irradiance: a white matte surface that faces the light shows `color`/π.
        color: [f32; 3] = [1.0; 3] => .non_negative().uniform().color();
        /// Of Blinn-Phong highlights. Without it, `color`.
        specular: Option<[f32; 3]> = None => .non_negative().uniform().color();
        /// The way the light travels. Without it, the transform's rotation is that vector.
        direction: Option<[f32; 3]> = None => .direction();
        /// Whether it casts shadows. Only the first such light of a stage does.
        shadows: bool = true;
    }
    .positional("ambient color specular");

    /// Says whether the entity, and those nested in it, are [part of the baked light](illumination.md#what-is-baked).
    /// Without it they are, unless they can move, change or vanish.
    Component "baked" as Baked {
        /// `false` leaves them out. They are still lit by it.
        value: bool = true;
    }
    .positional("value")
    .fixed();
}

/// Declares the lights that stand somewhere, which start with the same fields.
macro_rules! lamps {
    ($($(#[doc = $doc:literal])+ $name:literal as $rust:ident($order:literal) { $($fields:tt)* })+) => {
        declare! {$(
            $(#[doc = $doc])+
            Component $name as $rust {
                /// What [Blinn-Phong](lighting.md#shading-models) surfaces get whichever way they face.
                ambient: [f32; 3] = [0.0; 3] => .non_negative().uniform().color();
                /// Intensity: the irradiance at distance d is `color`/d².
                color: [f32; 3] = [1.0; 3] => .non_negative().uniform().color();
                /// Of Blinn-Phong highlights. Without it, `color`.
                specular: Option<[f32; 3]> = None => .non_negative().uniform().color();
                /// If any of these three is given, Blinn-Phong surfaces divide the light by
                /// `constant` + `linear`·d + `quadratic`·d² in place of d². Without it, 1.
                constant: Option<f32> = None => .non_negative();
                /// Without it, 0.
                linear: Option<f32> = None => .non_negative();
                /// Without it, 0.
                quadratic: Option<f32> = None => .non_negative();
                /// The distance at which it has faded to nothing. A light with one costs time
                /// [only where it reaches](lighting.md#many-lights).
                range: Option<f32> = None => .positive();
                $($fields)*
            }
            .positional($order);
        )+}
    };
}

lamps! {
    /// [Light](lighting.md) from the entity's position.
    "point_light" as PointLight("ambient color specular constant linear quadratic") {
        /// Whether it [casts shadows](lighting.md#shadows). `<global_illumination>` makes that the default.
        shadows: bool = false;
    }

    /// A point light that is cut to a cone.
    "spot_light" as SpotLight("direction color angle") {
        /// The cone's axis. It turns with the entity.
        direction: [f32; 3] = [0.0, -1.0, 0.0] => .direction();
        /// From the axis to the cone's edge, in degrees.
        angle: f32 = 30.0 => .between(0.1, 179);
        /// The outer share of `angle` across which the light fades. 0 is a hard edge.
        softness: f32 = 0.2 => .between(0, 1);
        /// Whether it [casts shadows](lighting.md#shadows).
        shadows: bool = true;
    }
}
