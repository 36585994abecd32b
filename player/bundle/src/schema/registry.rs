use super::{Custom, Declaration, Role};
use crate::{components, configs};
use std::sync::Arc;

/// The components and configs that a scene may use.
#[derive(Clone, Debug)]
pub struct Registry {
    declarations: Vec<Arc<Declaration>>,
}

impl Registry {
    pub fn built_in() -> Self {
        let declarations = components::declarations().into_iter().chain(configs::declarations());
        Self { declarations: declarations.map(Arc::new).collect() }
    }

    /// Adds a declaration. Returns false, and adds nothing, if its name is taken.
    #[must_use]
    pub fn add(&mut self, declaration: Declaration) -> bool {
        let is_new = self.get(&declaration.name).is_none();
        if is_new {
            self.declarations.push(Arc::new(declaration));
        }
        is_new
    }

    /// Adds a project's own component.
    pub fn add_custom(&mut self, custom: &Custom) -> Result<(), String> {
        if self.add(custom.declaration()?) { Ok(()) } else { Err("that name is taken".to_owned()) }
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Declaration>> {
        self.declarations.iter().find(|declaration| declaration.name == name)
    }

    /// All components or all configs, in the order of their declaration.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Arc<Declaration>> {
        self.declarations.iter().filter(move |declaration| declaration.role == role)
    }
}
