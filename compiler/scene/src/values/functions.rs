//! The functions of the language. Each gives the same bits on every machine.

use super::{Numbers, Scalar};
use crate::check::{Checker, Reported};
use crate::suggest::suggestion;
use crate::{Code, Diagnostic, Span};
use bloss_grammar::tree::{Name, Value, ValueKind};

pub struct Function {
    pub name: &'static str,
    /// Those after a `[` may all be left out.
    pub parameters: &'static str,
    pub doc: &'static str,
    rule: Rule,
}

#[derive(Clone, Copy)]
enum Rule {
    /// Works on each part of its vectors in turn.
    EachPart(fn(&[f64]) -> f64),
    Length,
    Normalize,
    Part(usize),
    Random,
    Hex,
}

const fn function(name: &'static str, parameters: &'static str, doc: &'static str, rule: Rule) -> Function {
    Function { name, parameters, doc, rule }
}

pub const FUNCTIONS: &[Function] = {
    use Rule::*;
    &[
        function("sin", "degrees", "The sine.", EachPart(|a| sine(a[0]))),
        function("cos", "degrees", "The cosine.", EachPart(|a| sine(a[0] + 90.0))),
        function("tan", "degrees", "The tangent.", EachPart(|a| sine(a[0]) / sine(a[0] + 90.0))),
        function("asin", "x", "The angle with this sine, in degrees.", EachPart(|a| libm::asin(a[0]).to_degrees())),
        function("acos", "x", "The angle with this cosine, in degrees.", EachPart(|a| libm::acos(a[0]).to_degrees())),
        function("atan", "x", "The angle with this tangent, in degrees.", EachPart(|a| libm::atan(a[0]).to_degrees())),
        function(
            "atan2",
            "y, x",
            "The angle of the point, from −180 to 180 degrees.",
            EachPart(|a| libm::atan2(a[0], a[1]).to_degrees()),
        ),
        function("sqrt", "x", "The square root.", EachPart(|a| a[0].sqrt())),
        function("pow", "x, power", "`x` to that power.", EachPart(|a| libm::pow(a[0], a[1]))),
        function("abs", "x", "`x` without its sign.", EachPart(|a| a[0].abs())),
        function(
            "floor",
            "x",
            "Rounds down, so `floor(0.3 / 0.1)` is 3: a billionth short counts as there.",
            EachPart(|a| snapped(a[0]).floor()),
        ),
        function("ceil", "x", "Rounds up, in the same way.", EachPart(|a| snapped(a[0]).ceil())),
        function(
            "round",
            "x",
            "Rounds to the nearest whole number, and halves away from 0.",
            EachPart(|a| a[0].round()),
        ),
        function("min", "a, b", "The lesser.", EachPart(|a| lesser(a[0], a[1]))),
        function("max", "a, b", "The greater.", EachPart(|a| greater(a[0], a[1]))),
        function(
            "clamp",
            "x, low, high",
            "`x`, kept between the two.",
            EachPart(|a| lesser(greater(a[0], a[1]), a[2])),
        ),
        function(
            "mix",
            "a, b, share",
            "`a` at 0, `b` at 1, and evenly between.",
            EachPart(|a| a[0] * (1.0 - a[2]) + a[1] * a[2]),
        ),
        function("length", "vector", "Its length.", Length),
        function("normalize", "vector", "Its direction, with a length of 1.", Normalize),
        function("x", "vector", "Its first number.", Part(0)),
        function("y", "vector", "Its second number.", Part(1)),
        function("z", "vector", "Its third number.", Part(2)),
        function(
            "random",
            "seed[, low, high]",
            "A number from `low` up to `high`, or from 0 up to 1, that depends only on the seed. The seed is any \
             numbers and words, such as `($i, height)`. With vectors for bounds, each part is drawn apart.",
            Random,
        ),
        function("hex", "text", "The colour that `\"#ff8800\"` or `\"f80\"` stands for.", Hex),
    ]
};

/// The whole number that only rounding errors keep it from, if there is one.
pub fn snapped(number: f64) -> f64 {
    if (number - number.round()).abs() < 1e-9 { number.round() } else { number }
}

/// Exact at every right angle, so that things placed in a ring line up.
fn sine(degrees: f64) -> f64 {
    let turned = degrees.rem_euclid(360.0);
    let (within_half, sign) = if turned < 180.0 { (turned, 1.0) } else { (turned - 180.0, -1.0) };
    0.0 + sign * libm::sin(within_half.min(180.0 - within_half).to_radians())
}

// `f64::min` would hide a number that is not one, and may return either zero.
fn lesser(a: f64, b: f64) -> f64 {
    if b < a || b.is_nan() { b } else { a }
}

fn greater(a: f64, b: f64) -> f64 {
    -lesser(-a, -b)
}

/// One step of SplitMix64 (Steele, Lea and Flood 2014). Scenes depend on its numbers, so it must never change.
fn stir(state: u64, input: u64) -> u64 {
    let bits = (state ^ input).wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

impl Function {
    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.parameters)
    }

    fn takes(&self, count: usize) -> bool {
        let needed = self.parameters.split('[').next().unwrap_or_default();
        [needed, self.parameters].iter().any(|list| list.split(',').count() == count)
    }
}

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Name, arguments: &[Value], span: Span) -> Result<Numbers, Reported> {
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name.text) else {
            let message = format!("unknown function `{}`", self.excerpt(self.span(&name.span)));
            let help = suggestion(&name.text, "functions", FUNCTIONS.iter().map(|function| function.name));
            return self.fail(Diagnostic::new(Code::UnknownName, self.span(&name.span), message).help(help));
        };
        if !function.takes(arguments.len()) {
            let message = format!("`{}` does not take {} arguments", name.text, arguments.len());
            let message = message.replace(" 1 arguments", " 1 argument");
            let help = format!(
                "write `{}`, with each vector or seed of several parts in parentheses of its own",
                function.signature()
            );
            return self.fail(Diagnostic::new(Code::WrongCount, span, message).help(help));
        }
        let length = |vector: &Numbers| vector.parts.iter().map(|part| part * part).sum::<f64>().sqrt();
        let lone = |number: f64| Numbers { parts: vec![number], is_color: false };
        match function.rule {
            Rule::EachPart(apply) => {
                let operands = self.operands(arguments)?;
                self.part_by_part(&operands, span, |index| {
                    apply(&operands.iter().map(|operand| operand.part(index)).collect::<Vec<_>>())
                })
            }
            Rule::Length => Ok(lone(length(&self.numbers(&arguments[0])?))),
            Rule::Normalize => {
                let vector = self.numbers(&arguments[0])?;
                let length = length(&vector);
                Ok(vector.map(|part| part / length))
            }
            Rule::Part(index) => {
                let vector = self.numbers(&arguments[0])?;
                let Some(&part) = vector.parts.get(index) else {
                    let message = format!("this has no `{}`, because it is too short", name.text);
                    let short = Diagnostic::new(Code::WrongCount, self.span(&arguments[0].span), message);
                    return self.fail(short.help("give a vector such as `(1, 2, 3)`"));
                };
                Ok(Numbers { is_color: vector.is_color, ..lone(part) })
            }
            Rule::Random => {
                let seed = self.seed(&arguments[0])?;
                let bounds =
                    if arguments.len() == 1 { vec![lone(0.0), lone(1.0)] } else { self.operands(&arguments[1..])? };
                self.part_by_part(&bounds, span, |index| {
                    // As many bits as a stored number has, so that it does not round up to 1.
                    let share = (stir(seed, index as u64) >> 40) as f64 / f64::from(1 << 24);
                    bounds[0].part(index) + (bounds[1].part(index) - bounds[0].part(index)) * share
                })
            }
            Rule::Hex => {
                let (value, span) = (&arguments[0], self.span(&arguments[0].span));
                let text = match (&value.kind, &self.atoms(value)?[..]) {
                    (ValueKind::Color(_) | ValueKind::Variable(_), [first, _, _]) if first.is_color => {
                        return self.numbers(value);
                    }
                    (_, [atom]) => self.text_of(atom).into_owned(),
                    _ => self.excerpt(span),
                };
                self.hex_color(&text, span)
            }
        }
    }

    fn operands(&mut self, arguments: &[Value]) -> Result<Vec<Numbers>, Reported> {
        arguments.iter().map(|argument| self.numbers(argument)).collect()
    }

    fn seed(&mut self, value: &Value) -> Result<u64, Reported> {
        Ok(self.atoms(value)?.iter().fold(0, |state, atom| match &atom.scalar {
            // The bits of a number that is not one differ between machines.
            Scalar::Number(number) => stir(state, if number.is_nan() { 1 } else { (number + 0.0).to_bits() }),
            Scalar::Word(text) | Scalar::Quoted(text) => {
                text.bytes().fold(stir(state, text.len() as u64), |state, byte| stir(state, byte.into()))
            }
        }))
    }
}
