//! The WGSL files that stages use, and the parameters that they give them.

use super::media::uses;
use super::{Asset, Context, Plan};
use crate::files::canonical;
use crate::import::choose;
use crate::shader::{self, Kind};
use bloss_bundle::components;
use bloss_bundle::configs::{PostProcessing, ShaderPass};
use bloss_bundle::shader::Shader;
use bloss_scene::{Code, Diagnostic, Extra, Help, Record, Sources, closest, list};
use std::collections::HashMap;

impl Plan {
    pub(super) fn add_shaders(&mut self, context: &Context, sources: &mut Sources, diagnostics: &mut Vec<Diagnostic>) {
        let materials = uses(context.stages)
            .map(|(stage, record, components::Shader { path, .. })| (stage, record, path, Kind::Material));
        let passes = context.stages.iter().enumerate().flat_map(|(index, stage)| {
            let records =
                stage.config_record::<PostProcessing>().into_iter().flat_map(Record::statements_of::<ShaderPass>);
            records.map(move |record| (index, record, record.read::<ShaderPass>().path, Kind::Pass))
        });
        let (mut known, mut paths) = (HashMap::new(), HashMap::new());
        for (stage, record, name, kind) in materials.chain(passes) {
            let Some(file) = record.file("path") else { continue };
            let same = paths.entry(file).or_insert_with(|| canonical(file)).clone();
            let index = *known.entry((same, kind)).or_insert_with(|| {
                let span = record.span_of("path");
                let text = context.files.read(file).map_err(|problem| Box::new(problem.at(span)));
                let compiled = text.and_then(|text| sources.add_text(file, &text)).and_then(|id| {
                    let text = sources.get(id).text.as_deref().unwrap_or_default();
                    shader::compile(text, kind).map_err(|fault| Box::new(fault.diagnose(id, &name.0, span)))
                });
                let compiled = compiled.map_err(|error| diagnostics.push(*error)).ok()?;
                self.shaders.push(Shader { source: name.0, ..compiled });
                Some(self.shaders.len() - 1)
            });
            let Some(index) = index else { continue };
            self.stages[stage].assets.insert(record.span, Asset::Other(index as u32));
            check_arguments(record, &self.shaders[index], diagnostics);
        }
        self.check_shaded_materials(context, diagnostics);
    }

    fn check_shaded_materials(&self, context: &Context, diagnostics: &mut Vec<Diagnostic>) {
        for (stage, planned) in context.stages.iter().zip(&self.stages).filter(|_| !self.shaders.is_empty()) {
            for drawable in &planned.drawables {
                let (entity, model) =
                    (&stage.entities[drawable.entity as usize], &self.models[drawable.model as usize]);
                let Some((record, components::Shader { material: Some(wanted), .. })) = entity.all().next() else {
                    continue;
                };
                let names: Vec<String> = model.materials.iter().map(|material| material.name.clone()).collect();
                let unknown = choose("material", &wanted, &names).err().filter(|_| !names.is_empty());
                diagnostics.extend(unknown.map(|problem| problem.within(&model.source).at(record.span_of("material"))));
            }
        }
    }
}

fn check_arguments(record: &Record, shader: &Shader, diagnostics: &mut Vec<Diagnostic>) {
    let (source, fields) = (&shader.source, record.declaration.fields.iter().map(|field| field.name.as_str()));
    for Extra { name, name_span, value, span } in &record.extras {
        let count = value.numbers().count();
        match shader.parameters.iter().find(|parameter| parameter.name == *name) {
            Some(_) if shader.parameter(name, count).is_some() => {}
            Some(parameter) => {
                let (expected, help) = match parameter.default.len() {
                    1 => ("one number".to_owned(), format!("it is an `f32` in `{source}`")),
                    size => (
                        format!("{size} numbers"),
                        format!("it is a `vec{size}f` in `{source}`; one number also fills it"),
                    ),
                };
                diagnostics.push(
                    Diagnostic::new(Code::WrongCount, *span, format!("`{name}` takes {expected}, found {count}"))
                        .help(help),
                );
            }
            None => {
                let names = shader.parameters.iter().map(|parameter| parameter.name.as_str());
                let declare =
                    format!("declare it there as in `var<private> {name}: f32 = 1.0;`, or as a vector of `f32`");
                let help = match closest(name, names.clone().chain(fields.clone())) {
                    Some(meant) => Help::did_you_mean(name, meant),
                    None if shader.parameters.is_empty() => declare.into(),
                    None => format!("it has {}; {declare}", list(names, "and")).into(),
                };
                diagnostics.push(
                    Diagnostic::new(Code::UnknownField, *name_span, format!("`{source}` has no parameter `{name}`"))
                        .help(help),
                );
            }
        }
    }
    let hidden =
        shader.parameters.iter().filter_map(|parameter| Some((&parameter.name, record.origin(&parameter.name)?)));
    diagnostics.extend(hidden.filter(|(name, _)| *name != "path").map(|(name, span)| {
        let message = format!("this sets the `{name}` of `{}`, and not the parameter of `{source}`", record.name());
        Diagnostic::new(Code::Suspicious, span, message).help("give the parameter another name")
    }));
    let reach = record.origin("reach").filter(|_| !shader.displaces);
    diagnostics.extend(reach.map(|span| {
        Diagnostic::new(Code::NoEffect, span, "`reach` has no effect")
            .help(format!("`{source}` has no `displace` function"))
    }));
}
