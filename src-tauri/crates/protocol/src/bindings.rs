use std::{
    any::TypeId,
    collections::{BTreeMap, HashSet},
};

use ts_rs::{Config, TS, TypeVisitor};

use crate::{COMMAND_MODULES, Command, Event};

pub(crate) struct Bindings {
    config: Config,
    /// JSON values contain themselves, so a walk must know where it has been.
    visited: HashSet<TypeId>,
    types: BTreeMap<String, String>,
    commands: BTreeMap<&'static str, String>,
}

impl Bindings {
    pub(crate) fn command<C: Command>(&mut self) {
        C::visit_dependencies(self);
        self.visit::<C::Reply>();
        let (args, reply) = (C::inline(&self.config), C::Reply::name(&self.config));
        let earlier = self.commands.insert(C::TYPE, format!("{{ args: {args}; reply: {reply} }}"));
        assert!(earlier.is_none(), "two commands are named {}", C::TYPE);
    }
}

impl TypeVisitor for Bindings {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.visited.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let declaration = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
            let name = T::ident(&self.config);
            if let Some(earlier) = self.types.insert(name.clone(), declaration.clone()) {
                assert_eq!(earlier, declaration, "two types are named {name}");
                return;
            }
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

/// The whole protocol as one TypeScript module.
pub fn typescript() -> String {
    let mut bindings = Bindings {
        config: Config::new().with_large_int("number"),
        visited: HashSet::new(),
        types: BTreeMap::new(),
        commands: BTreeMap::new(),
    };
    bindings.visit::<Event>();
    for describe in COMMAND_MODULES {
        describe(&mut bindings);
    }
    let types: Vec<String> = bindings.types.into_values().collect();
    let commands: Vec<String> = bindings.commands.iter().map(|(name, shape)| format!("  {name}: {shape};")).collect();
    format!(
        "// Generated from the protocol crate by `make bindings`. Do not edit.\n\n{}\n\nexport type Commands = {{\n{}\n}};\n",
        types.join("\n\n"),
        commands.join("\n")
    )
}
