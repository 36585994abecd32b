//! What a user's shader offers the player: its functions and its parameters.

use super::Kind;
use super::fault::{Fault, Window};
use bloss_bundle::shader::{MOST_PARAMETERS, Parameter, Shader};
use naga::valid::{ModuleInfo, ShaderStages};
use naga::{AddressSpace, Expression, Function, Handle, Literal, Module, Scalar, Span, Type, TypeInner};

/// A function that the player calls.
struct Hook {
    name: &'static str,
    arguments: &'static [(&'static str, &'static str)],
    result: &'static str,
    /// What it returns where the user leaves it out.
    usual: &'static str,
}

const SURFACE: Hook =
    Hook { name: "surface", arguments: &[("point", "Point"), ("given", "Surface")], result: "Surface", usual: "given" };
const DISPLACE: Hook = Hook { name: "displace", arguments: &[("point", "Point")], result: "vec3f", usual: "vec3f()" };
const PIXEL: Hook = Hook { name: "pixel", arguments: &[("here", "Pixel")], result: "vec3f", usual: "here.color" };

impl Hook {
    fn signature(&self) -> String {
        let arguments: Vec<String> = self.arguments.iter().map(|(name, kind)| format!("{name}: {kind}")).collect();
        format!("fn {}({}) -> {}", self.name, arguments.join(", "), self.result)
    }

    fn find(&self, module: &Module, window: Window) -> Result<Option<Handle<Function>>, Fault> {
        let Some(handle) = function_named(module, self.name) else { return Ok(None) };
        let is = |handle: Handle<Type>, kind: &str| match &module.types[handle] {
            Type { inner: TypeInner::Struct { .. }, name } => name.as_deref() == Some(kind),
            Type { inner, .. } => kind == "vec3f" && floats_in(inner) == Some(3),
        };
        let Function { arguments, result, .. } = &module.functions[handle];
        let fits = arguments.len() == self.arguments.len()
            && arguments.iter().zip(self.arguments).all(|(argument, (_, kind))| is(argument.ty, kind))
            && result.as_ref().is_some_and(|result| is(result.ty, self.result));
        let message = format!("`{}` has other arguments, or another result, than bloss needs", self.name);
        if fits {
            Ok(Some(handle))
        } else {
            Err(window.fault(head_of(module, handle), message, format!("declare it as `{}`", self.signature())))
        }
    }
}

fn function_named(module: &Module, name: &str) -> Option<Handle<Function>> {
    module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name)).map(|(handle, _)| handle)
}

/// The word `fn`.
fn head_of(module: &Module, function: Handle<Function>) -> Span {
    let start = module.functions.get_span(function).to_range().map_or(0, |range| range.start as u32);
    Span::new(start, start + 2)
}

fn floats_in(inner: &TypeInner) -> Option<usize> {
    match *inner {
        TypeInner::Scalar(Scalar::F32) => Some(1),
        TypeInner::Vector { size, scalar: Scalar::F32 } => Some(size as usize),
        _ => None,
    }
}

/// Of a constant expression, which naga has folded.
fn numbers(module: &Module, expression: Handle<Expression>) -> Vec<f32> {
    match module.global_expressions[expression] {
        Expression::Literal(Literal::F32(number)) => vec![number],
        Expression::Constant(constant) => numbers(module, module.constants[constant].init),
        Expression::Splat { size, value } => numbers(module, value).repeat(size as usize),
        Expression::Compose { ref components, .. } => {
            components.iter().flat_map(|&part| numbers(module, part)).collect()
        }
        Expression::ZeroValue(kind) => vec![0.0; floats_in(&module.types[kind].inner).unwrap_or(0)],
        _ => Vec::new(),
    }
}

fn parameters(module: &Module, window: Window) -> Result<Vec<Parameter>, Fault> {
    const DECLARE: &str = "a parameter is declared as in `var<private> speed: f32 = 1.0;`";
    if let Some((handle, _)) = module.overrides.iter().next() {
        return Err(window.fault(module.overrides.get_span(handle), "a shader cannot have an `override`", DECLARE));
    }
    let mut parameters = Vec::new();
    for (handle, variable) in module.global_variables.iter() {
        let (span, name) = (module.global_variables.get_span(handle), variable.name.clone().unwrap_or_default());
        if variable.space != AddressSpace::Private {
            return Err(window.fault(
                span,
                "a shader cannot bind buffers or textures of its own",
                format!("{DECLARE}, and images come from the `material`"),
            ));
        }
        if name.starts_with("bloss_") {
            return Err(window.fault(span, "names that start with `bloss_` are taken", "give it another"));
        }
        let Some(value) = variable.init.filter(|_| floats_in(&module.types[variable.ty].inner).is_some()) else {
            continue;
        };
        if parameters.len() == MOST_PARAMETERS {
            return Err(window.fault(
                span,
                format!("a shader can have {MOST_PARAMETERS} parameters"),
                "make some of them `const`, or join them into vectors",
            ));
        }
        parameters.push(Parameter { name, default: numbers(module, value) });
    }
    Ok(parameters)
}

/// Returns the shader without its code, and the functions that it leaves out.
pub fn check(module: &Module, info: &ModuleInfo, kind: Kind, window: Window) -> Result<(Shader, String), Fault> {
    let hooks: &[Hook] = if kind == Kind::Material { &[SURFACE, DISPLACE] } else { &[PIXEL] };
    let signatures: Vec<String> = hooks.iter().map(Hook::signature).collect();
    let write_one = format!("write {}", bloss_scene::list(signatures.iter().map(String::as_str), "or"));
    if let Some(entry) = module.entry_points.first() {
        return Err(Fault::new(format!("`{}` is an entry point, and the player has its own", entry.name), write_one));
    }
    let found: Vec<_> = hooks.iter().map(|hook| hook.find(module, window)).collect::<Result<_, _>>()?;
    if found.iter().all(Option::is_none) {
        return Err(Fault::new(
            format!("it has no {} function", bloss_scene::list(hooks.iter().map(|hook| hook.name), "or")),
            write_one,
        ));
    }
    let (displace, discarding) =
        (found.get(1).copied().flatten(), found[0].filter(|&function| info[function].may_kill));
    if let Some(function) = displace.filter(|&function| !info[function].available_stages.contains(ShaderStages::VERTEX))
    {
        let message = "`displace` runs for vertices, where maps, derivatives and `discard` do not work";
        return Err(window.fault(head_of(module, function), message, "move those to `surface`"));
    }
    if let Some(function) = discarding.filter(|_| kind == Kind::Pass) {
        return Err(window.fault(
            head_of(module, function),
            "a pass cannot `discard`",
            "return the pixel's own `color`",
        ));
    }
    let depth = function_named(module, "depth").filter(|_| kind == Kind::Pass);
    let mut expressions = module.functions.iter().flat_map(|(_, function)| function.expressions.iter());
    let shader = Shader {
        parameters: parameters(module, window)?,
        is_pass: kind == Kind::Pass,
        displaces: displace.is_some(),
        discards: discarding.is_some(),
        reads_depth: expressions
            .any(|(_, each)| matches!(*each, Expression::CallResult(called) if Some(called) == depth)),
        ..Shader::default()
    };
    let missing = hooks.iter().zip(found).filter(|(_, function)| function.is_none());
    Ok((shader, missing.map(|(hook, _)| format!("{} {{ return {}; }}\n", hook.signature(), hook.usual)).collect()))
}
