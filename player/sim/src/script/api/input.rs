//! The `input` library.

use super::{Answer, Call, members};
use crate::access::Access;
use crate::input::Inputs;
use crate::run::{self, Requests, Run};
use crate::{menus, suggest};
use bloss_bundle::input::{self, names};
use glam::Vec3;

fn declared(call: &Call, name: &str) -> Answer<()> {
    let content = call.content();
    let bindings = &content.stage().bindings;
    bindings
        .get(name)
        .map(drop)
        .ok_or_else(|| format!("`<input>` declares no `{name}`; {}", suggest::among(name, bindings.names())))
}

fn read<R>(call: &Call, name: &str, read: impl FnOnce(&Inputs) -> R) -> Answer<R> {
    declared(call, name).map(|()| read(&call.world.the()))
}

members! { INPUT:
    /// Of an axis, or of an action as 0 or 1.
    fn value(call, name: String) -> f32 {
        read(call, &name, |inputs| inputs.now.value(&name))
    }

    /// Whether it is down, or for an axis not 0.
    fn held(call, name: String) -> bool {
        read(call, &name, |inputs| inputs.now.is_held(&name))
    }

    /// Whether it has gone down with this tick.
    fn pressed(call, name: String) -> bool {
        read(call, &name, |inputs| inputs.is_pressed(&name))
    }

    /// Whether it has come up with this tick.
    fn released(call, name: String) -> bool {
        read(call, &name, |inputs| inputs.is_released(&name))
    }

    /// From the window's bottom left, in pixels of the `<canvas>`. Nil if the cursor is outside or captured.
    fn cursor(call) -> Option<Vec3> {
        Ok(menus::cursor(&call.world.the::<Inputs>().now).map(|place| place.extend(0.0)))
    }

    /// The notches that the wheel has turned up during this tick. It is the axis `zoom`.
    fn wheel(call) -> f32 {
        Ok(call.world.the::<Inputs>().now.value(names::ZOOM))
    }

    /// Hides the mouse and keeps it in the window, or frees it. Nil leaves that to the controllers. A menu always frees it.
    fn capture_mouse(call, captures: Option<bool>) -> () {
        call.world.the_mut::<Requests>().captures_mouse = captures;
        Ok(())
    }

    /// The keys, buttons and sticks that drive an input.
    fn sources(call, name: String) -> Vec<String> {
        declared(call, &name)?;
        Ok(run::bindings(call.world).get(&name).map(|binding| binding.sources.clone()).unwrap_or_default())
    }

    /// Gives an input other sources, in this stage and in later ones. Nil gives it the scene's again.
    fn bind(call, name: String, sources: Option<Vec<String>>) -> () {
        declared(call, &name)?;
        let mut given = sources.iter().flatten().map(|source| input::signed(source).1);
        if let Some(wrong) = given.find(|&source| input::sources().all(|known| known != source)) {
            return Err(format!("there is no key, button or stick `{wrong}`; {}", suggest::among(wrong, input::sources().filter(|known| known.len() > 1))));
        }
        let rebound = &mut call.world.the_mut::<Run>().rebound;
        match sources {
            Some(sources) => rebound.insert(name, sources),
            None => rebound.remove(&name),
        };
        Ok(())
    }

    /// The key or button that has gone down with this tick, for "press a key". Call it at every tick while
    /// you wait; menus then take no input.
    fn listen(call) -> Option<String> {
        call.world.the_mut::<Requests>().is_listening = true;
        let inputs = call.world.the::<Inputs>();
        Ok(inputs.now.iter().find_map(|(name, _)| name.strip_prefix(names::PRESSED)).map(str::to_owned))
    }
}
