//! Checks a user's WGSL with naga, and rewrites it so that the player can join it to its own.

mod fault;
mod interface;

pub use fault::Fault;

use crate::stack::with_stack;
use bloss_bundle::shader::{Parameter, Shader};
use fault::Window;
use naga::back::wgsl::{WriterFlags, write_string};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, Type};

const MOST_BYTES: usize = 256 << 10;
/// naga limits brackets, but not a run of operators, each of which takes it up to a kilobyte.
const STACK_PER_BYTE: usize = 2 << 10;
const LEAST_STACK: usize = 16 << 20;
/// In bytes, of an array or a struct. A driver sets so much aside for each pixel that it works on.
const LARGEST_VALUE: u32 = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Material,
    Pass,
}

fn read(source: &str, window: Window) -> Result<(Module, ModuleInfo), Fault> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| window.of_parsing(&error, source))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    Ok((module, info.map_err(|error| window.of_validation(&error))?))
}

pub fn compile(text: &str, kind: Kind) -> Result<Shader, Fault> {
    if text.len() > MOST_BYTES {
        let message = format!("it has more than {} KiB", MOST_BYTES >> 10);
        return Err(Fault::too_large(message, "shorten it; large tables belong in the material's maps"));
    }
    with_stack(LEAST_STACK + text.len() * STACK_PER_BYTE, || compile_here(text, kind))
}

fn compile_here(text: &str, kind: Kind) -> Result<Shader, Fault> {
    let (prelude, join): (_, fn(&str) -> String) = match kind {
        Kind::Material => (bloss_shaders::MATERIAL_PRELUDE, bloss_shaders::user_material),
        Kind::Pass => (bloss_shaders::PASS_PRELUDE, bloss_shaders::user_pass),
    };
    let (window, source) = (Window { start: prelude.len(), length: text.len() }, [prelude, text].concat());
    let (module, info) = read(&source, window).map_err(|fault| of_other_kind(text, kind).unwrap_or(fault))?;
    if module.types.iter().any(|(_, each)| each.inner.try_size(module.to_ctx()) > Some(LARGEST_VALUE)) {
        let message = format!("an array or a struct of it takes more than {} KiB", LARGEST_VALUE >> 10);
        return Err(Fault::too_large(message, "make it smaller; large tables belong in the material's maps"));
    }
    let (shader, defaults) = interface::check(&module, &info, kind, window)?;

    let (mut module, info) = read(&format!("{source}\n{defaults}{}", loader(&shader.parameters)), window)?;
    set_names_apart(&mut module);
    let mut code = write_string(&module, &info, WriterFlags::empty()).map_err(|error| unusable(error.to_string()))?;
    for stub in prelude.lines().filter_map(|line| Some(line.strip_prefix("fn ")?.split_once('(')?.0)) {
        remove_function(&mut code, &format!("user_{stub}"));
    }
    bloss_shaders::translate(&join(&code)).map_err(unusable)?;
    Ok(Shader { code, ..shader })
}

fn unusable(reason: String) -> Fault {
    // Written out again, every operator has brackets, and this is all that naga says of too many.
    if reason.contains("internal WGSL front end error") {
        return Fault::too_large("an expression of it nests too deeply", "give its parts names, with `let`");
    }
    Fault::new(format!("not every GPU can run it: {reason}"), "write that part in another way")
}

/// The better error for a file that is sound, but not what the scene takes it for.
fn of_other_kind(text: &str, kind: Kind) -> Option<Fault> {
    let (prelude, message, help) = match kind {
        Kind::Material => (
            bloss_shaders::PASS_PRELUDE,
            "it is a pass, and not a material",
            "use it in `<post_processing> { shader_pass: …; }`",
        ),
        Kind::Pass => (
            bloss_shaders::MATERIAL_PRELUDE,
            "it is a material, and not a pass",
            "use it on an entity, with `shader: …;`",
        ),
    };
    let is_sound = |prelude: &str| naga::front::wgsl::parse_str(&[prelude, text].concat()).is_ok();
    (is_sound(prelude) && !is_sound("")).then(|| Fault::new(message, help))
}

/// The functions with which the player gives the parameters their values.
fn loader(parameters: &[Parameter]) -> String {
    let case = |(index, Parameter { name, default }): (usize, &Parameter)| {
        format!("case {index}u: {{ {name} = bloss_value.{}; }}\n", &"xyzw"[..default.len()])
    };
    let (count, cases) = (parameters.len(), parameters.iter().enumerate().map(case).collect::<String>());
    format!(
        "fn bloss_count() -> u32 {{ return {count}u; }}\n\
         fn bloss_set(bloss_index: u32, bloss_value: vec4f) {{ switch bloss_index {{ {cases} default: {{}} }} }}\n"
    )
}

/// No name of the player's starts as these then do, in this release or a later one.
fn set_names_apart(module: &mut Module) {
    let rename = |name: &mut Option<String>| name.iter_mut().for_each(|name| name.insert_str(0, "user_"));
    module.functions.iter_mut().for_each(|(_, function)| rename(&mut function.name));
    module.constants.iter_mut().for_each(|(_, constant)| rename(&mut constant.name));
    module.global_variables.iter_mut().for_each(|(_, variable)| rename(&mut variable.name));
    let is_built_in = |handle| module.special_types.predeclared_types.values().any(|&each| each == handle);
    let own = module.types.iter().filter(|&(handle, each)| each.name.is_some() && !is_built_in(handle));
    for (handle, mut each) in own.map(|(handle, each)| (handle, each.clone())).collect::<Vec<(_, Type)>>() {
        rename(&mut each.name);
        // An alias may be called what another is about to become.
        while module.types.get(&each).is_some() {
            each.name.iter_mut().for_each(|name| name.push('x'));
        }
        module.types.replace(handle, each);
    }
}

/// naga closes a function, and nothing within one, at the start of a line.
fn remove_function(code: &mut String, name: &str) -> Option<()> {
    const END: &str = "\n}\n";
    let start = code.find(&format!("\nfn {name}("))?;
    code.replace_range(start..start + code[start..].find(END)? + END.len(), "");
    Some(())
}
