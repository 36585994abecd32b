//! One pass over a script's syntax tree.

use super::names::{self, Binding, Definition, Use};
use super::{Analysis, Mention, parameters, range_of, word};
use bloss_bundle::script::{Patch, hooks};
use bloss_scene::{Code, Diagnostic, FileId};
use bloss_sim::script::{PARAMETERS, handler_names};
use full_moon::ast::luau::{ConstAssignment, ConstFunction, InterpolatedString, TypeFunction};
use full_moon::ast::*;
use full_moon::tokenizer::{Token, TokenReference};
use full_moon::visitors::Visitor;
use std::collections::HashMap;
use std::ops::Range;

/// These are the fields of `script` itself, and of `self`.
const TAKEN_PARAMETERS: [&str; 3] = ["path", "while_paused", "entity"];

struct Walker<'a> {
    text: &'a str,
    file: FileId,
    found: Analysis,
    /// The locals of each open block, each with whether it is outside every function.
    scopes: Vec<Vec<(String, bool)>>,
    /// The parameters and loop variables of blocks that are yet to be entered.
    coming: HashMap<*const Block, Vec<String>>,
    /// Those whose locals the `until` after them still sees.
    repeated: Vec<*const Block>,
    functions: usize,
    /// A type function runs in the checker, among other globals.
    type_functions: usize,
    /// Where the names that are being assigned start.
    targets: Vec<usize>,
    uses: Vec<Use>,
    definitions: Vec<Definition>,
    locals: Vec<String>,
}

pub fn walk(tree: &Ast, text: &str, file: FileId) -> Analysis {
    let (found, scopes, coming, repeated, functions, type_functions, targets, uses, definitions, locals) =
        Default::default();
    let mut walker = Walker {
        text,
        file,
        found,
        scopes,
        coming,
        repeated,
        functions,
        type_functions,
        targets,
        uses,
        definitions,
        locals,
    };
    walker.visit_ast(tree);
    let Walker { mut found, uses, definitions, locals, .. } = walker;
    found.diagnostics.extend(names::check(&uses, &definitions, &locals, file));
    let is_global = |each: &&Use| each.binding == Binding::Global;
    found.finds_paths = uses.iter().filter(is_global).any(|each| each.name == "navigation");
    let handlers =
        uses.iter().filter(is_global).filter(|each| each.is_write && handler_names().any(|name| name == each.name));
    found.handlers = handlers.map(|each| (each.name.clone(), each.range.clone())).collect();
    found.patches.sort_by_key(|patch| (patch.start, patch.end));
    found
}

/// The first argument, if it is a string that is written out.
fn first_text(arguments: &FunctionArgs) -> Option<&TokenReference> {
    match arguments {
        FunctionArgs::String(text) => Some(text),
        FunctionArgs::Parentheses { arguments, .. } => match arguments.iter().next()? {
            Expression::String(text) => Some(text),
            _ => None,
        },
        _ => None,
    }
}

impl Walker<'_> {
    fn patch(&mut self, range: Range<usize>, text: String) {
        self.found.patches.push(Patch { start: range.start as u32, end: range.end as u32, text });
    }

    fn wrap(&mut self, Range { start, end }: Range<usize>, hook: &str) {
        self.patch(start..start, format!(" {hook}("));
        self.patch(end..end, ")".to_owned());
    }

    fn refuse(&mut self, range: Range<usize>, message: &str, help: &str) {
        self.found.diagnostics.push(Diagnostic::new(Code::BadScript, self.file.span(&range), message).help(help));
    }

    fn declare(&mut self, name: &str) {
        self.locals.push(name.to_owned());
        let is_top_level = self.functions == 0;
        self.scopes.last_mut().into_iter().for_each(|scope| scope.push((name.to_owned(), is_top_level)));
    }

    fn binding(&self, name: &str) -> Binding {
        match self.scopes.iter().flatten().rfind(|(each, _)| each == name) {
            Some((_, true)) => Binding::TopLevel,
            Some((_, false)) => Binding::Local,
            None => Binding::Global,
        }
    }

    fn note_use(&mut self, token: &TokenReference, member: Option<&TokenReference>) {
        let (name, range) = (word(token).to_owned(), range_of(&token));
        let (binding, is_write, is_in_function) =
            (self.binding(&name), self.targets.contains(&range.start), self.functions > 0);
        self.targets.retain(|&start| start != range.start);
        let member = member.map(|member| (word(member).to_owned(), range_of(&member)));
        self.uses.extend((self.type_functions == 0).then_some(Use {
            name,
            range,
            binding,
            is_write,
            is_in_function,
            member,
        }));
    }

    /// A name with what follows it, as in `input.pressed("jump")`.
    fn note_chain<'s>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'s Suffix>) {
        let Prefix::Name(first) = prefix else { return };
        let mut suffixes = suffixes.peekable();
        let member = suffixes.next_if(|suffix| matches!(suffix, Suffix::Index(Index::Dot { .. })));
        let member = if let Some(Suffix::Index(Index::Dot { name, .. })) = member { Some(name) } else { None };
        self.note_use(first, member);
        let Some(Suffix::Call(Call::AnonymousCall(arguments))) =
            suffixes.next().filter(|_| self.binding(word(first)) == Binding::Global)
        else {
            return;
        };
        let function = member.map_or(word(first).to_owned(), |member| format!("{}.{}", word(first), word(member)));
        match first_text(arguments) {
            Some(text) => {
                self.found.mentions.push(Mention { function, text: word(text).to_owned(), range: range_of(&text) })
            }
            None if function == "require" => self.refuse(
                range_of(&first),
                "`require` takes a path that is written out",
                "write it as in `require(\"./util\")`",
            ),
            None => {}
        }
    }

    fn note_target(&mut self, target: &Var) {
        if let Var::Name(name) = target {
            self.targets.push(range_of(&name).start);
        }
    }

    fn define(&mut self, name: &TokenReference, is_local: bool) {
        if self.functions == 0 {
            self.definitions.push(Definition { name: word(name).to_owned(), range: range_of(&name), is_local });
        }
    }

    fn read_parameters(&mut self, name: &TokenReference, value: Option<&Expression>) {
        let value = value
            .map(|value| if let Expression::TypeAssertion { expression, .. } = value { expression } else { value });
        let Some(Expression::TableConstructor(table)) = value else {
            return self.refuse(
                range_of(&name),
                "`parameters` must be a table that is written out",
                "write it as in `parameters = { speed = 2 }`",
            );
        };
        (self.found.parameters, self.found.vague_parameters) = parameters::read(table);
        for field in table.fields() {
            if let Field::NameKey { key, .. } = field
                && TAKEN_PARAMETERS.contains(&word(key))
            {
                self.refuse(
                    range_of(&key),
                    &format!("`{}` cannot name a parameter", word(key)),
                    "the player uses that name, so choose another",
                );
            }
        }
    }

    /// Hands the file's locals over before it returns.
    fn close_file(&mut self, block: &Block) {
        let names: Vec<String> = self.scopes.iter().flatten().map(|(name, _)| format!("{name} = {name}")).collect();
        if !names.is_empty() {
            let (end, gap) = block.last_stmt().map_or((self.text.len(), "\n"), |last| (range_of(&last).start, " "));
            self.patch(end..end, format!("{gap}{}({{ {} }}) ", hooks::CONSTANTS, names.join(", ")));
        }
    }
}

impl Visitor for Walker<'_> {
    fn visit_block(&mut self, block: &Block) {
        self.scopes.push(Vec::new());
        self.coming.remove(&(block as *const Block)).into_iter().flatten().for_each(|name| self.declare(&name));
    }

    fn visit_block_end(&mut self, block: &Block) {
        if self.scopes.len() == 1 {
            self.close_file(block);
        }
        if self.repeated.last() != Some(&(block as *const Block)) {
            self.scopes.pop();
        }
    }

    fn visit_repeat(&mut self, repeat: &Repeat) {
        self.repeated.push(repeat.block());
    }

    fn visit_repeat_end(&mut self, _: &Repeat) {
        self.repeated.pop();
        self.scopes.pop();
    }

    fn visit_function_body(&mut self, body: &FunctionBody) {
        self.functions += 1;
        let names = body
            .parameters()
            .iter()
            .filter_map(|each| if let Parameter::Name(name) = each { Some(word(name).to_owned()) } else { None });
        self.coming.entry(body.block()).or_default().extend(names);
    }

    fn visit_function_body_end(&mut self, _: &FunctionBody) {
        self.functions -= 1;
    }

    fn visit_type_function(&mut self, _: &TypeFunction) {
        self.type_functions += 1;
    }

    fn visit_type_function_end(&mut self, _: &TypeFunction) {
        self.type_functions -= 1;
    }

    fn visit_function_declaration(&mut self, declaration: &FunctionDeclaration) {
        let (name, Some(first)) = (declaration.name(), declaration.name().names().iter().next()) else { return };
        if name.method_name().is_some() {
            self.coming.insert(declaration.body().block(), vec!["self".to_owned()]);
        } else if name.names().len() == 1 {
            self.targets.push(range_of(&first).start);
            self.define(first, self.binding(word(first)) != Binding::Global);
        }
        self.note_use(first, None);
    }

    fn visit_local_function(&mut self, function: &LocalFunction) {
        self.declare(word(function.name()));
        self.define(function.name(), true);
    }

    fn visit_const_function(&mut self, function: &ConstFunction) {
        self.declare(word(function.name()));
    }

    fn visit_local_assignment_end(&mut self, assignment: &LocalAssignment) {
        for name in assignment.names() {
            if word(name) == PARAMETERS && self.scopes.len() == 1 {
                self.refuse(range_of(&name), "the player cannot see a local `parameters`", "leave out `local`");
            }
            self.declare(word(name));
        }
    }

    fn visit_const_assignment_end(&mut self, assignment: &ConstAssignment) {
        assignment.names().iter().for_each(|name| self.declare(word(name)));
    }

    fn visit_numeric_for(&mut self, each: &NumericFor) {
        self.coming.insert(each.block(), vec![word(each.index_variable()).to_owned()]);
    }

    fn visit_generic_for(&mut self, each: &GenericFor) {
        self.coming.insert(each.block(), each.names().iter().map(|name| word(name).to_owned()).collect());
        self.wrap(range_of(each.expressions()), hooks::ORDERED);
    }

    fn visit_assignment(&mut self, assignment: &Assignment) {
        for (index, target) in assignment.variables().iter().enumerate() {
            self.note_target(target);
            if let Var::Name(name) = target
                && word(name) == PARAMETERS
                && self.binding(PARAMETERS) == Binding::Global
            {
                self.read_parameters(name, assignment.expressions().iter().nth(index));
            }
        }
    }

    fn visit_compound_assignment(&mut self, assignment: &CompoundAssignment) {
        self.note_target(assignment.lhs());
        if let CompoundOp::CaretEqual(_) = assignment.compound_operator() {
            self.wrap(range_of(assignment.rhs()), hooks::EXPONENT);
        }
    }

    fn visit_var(&mut self, var: &Var) {
        match var {
            Var::Name(name) => self.note_use(name, None),
            Var::Expression(chain) => self.note_chain(chain.prefix(), chain.suffixes()),
            _ => {}
        }
    }

    fn visit_function_call(&mut self, call: &FunctionCall) {
        self.note_chain(call.prefix(), call.suffixes());
    }

    fn visit_method_call(&mut self, call: &MethodCall) {
        self.found.mentions.extend(first_text(call.args()).map(|text| Mention {
            function: format!(":{}", word(call.name())),
            text: word(text).to_owned(),
            range: range_of(&text),
        }));
    }

    fn visit_expression(&mut self, expression: &Expression) {
        if let Expression::BinaryOperator { binop: BinOp::Caret(caret), .. } = expression {
            self.wrap(range_of(expression), hooks::POWER);
            self.patch(range_of(&caret), ",".to_owned());
        }
    }

    fn visit_interpolated_string(&mut self, text: &InterpolatedString) {
        text.expressions().for_each(|each| self.wrap(range_of(each), hooks::TEXT));
    }

    fn visit_identifier(&mut self, token: &Token) {
        if token.to_string().starts_with(hooks::PREFIX) {
            let range = token.start_position().bytes()..token.end_position().bytes();
            self.refuse(
                range,
                &format!("names that start with `{}` are the player's", hooks::PREFIX),
                "choose another",
            );
        }
    }

    fn visit_string_literal(&mut self, token: &Token) {
        self.found.characters.extend(token.to_string().chars().filter(|letter| !letter.is_ascii()));
    }

    fn visit_interpolated_string_segment(&mut self, token: &Token) {
        self.visit_string_literal(token);
    }
}
