//! Properties of the formatter. They are here because the checker is the judge of what a text means.

use crate::common::check_text;
use bloss_grammar::{Refusal, format, parse};
use fastrand::Rng;

/// Writes scenes that use all of the syntax, laid out at random.
struct Scribbler {
    random: Rng,
    comments: Vec<String>,
    text: String,
}

impl Scribbler {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn one_of(&mut self, choices: &[&str]) {
        let choice = self.pick(choices);
        self.text += choice;
    }

    /// Writes a token, and then any white space or comment.
    fn token(&mut self, token: &str) {
        self.text += token;
        if self.random.u8(..14) == 0 {
            let comment =
                format!("//{} {}", self.pick(&["", "/", " é {", " a: (1;", "\"", " ) }"]), self.comments.len());
            self.one_of(&[" ", "\n", "\n\n\n\t"]);
            self.text += &comment;
            self.one_of(&["\n", "  \n\n"]);
            self.comments.push(comment);
        }
        self.one_of(&["", "", "", " ", " ", " ", " ", "\t ", "\n", "\n\n  "]);
    }

    fn number(&mut self, depth: u32) {
        match self.random.u32(..if depth > 2 { 4 } else { 8 }) {
            0..3 => {
                self.one_of(&["1", "0.5", ".25", "2.", "15e-1", "+3", "-1", "- -2", "1.0f", "007", "12.3456789012"])
            }
            3 => self.one_of(&["$n", "-$n"]),
            4 => self.list("(", 1, depth),
            5 => self.list("max(", 2, depth),
            _ => {
                self.number(depth + 1);
                self.token("");
                let operator = self.pick(&["+", "-", "*", "/", "%"]);
                self.token(operator);
                self.number(depth + 1);
            }
        }
    }

    fn list(&mut self, opening: &str, count: usize, depth: u32) {
        self.token(opening);
        for index in 0..count {
            self.number(depth + 1);
            self.token("");
            if index + 1 < count || self.random.u8(..8) == 0 {
                self.token(",");
            }
        }
        self.text += ")";
    }

    fn statement(&mut self) {
        let name = self.pick(&["transform", "timer", "model", "text", "tags", "transform_animation", "material"]);
        self.text += name;
        let colon = self.pick(&[":", ":", " :"]);
        self.token(colon);
        match name {
            "timer" => self.number(0),
            "model" => self.one_of(&["a//b.glb", r"C:\a\1-2.glb", "\"a b.glb\"", "2024/01", "1-2", "rock_${n}.glb"]),
            "text" => self.one_of(&["~a, // \"b\"  c~", "\"$n  ~;}\"", "1+2", "1 + 2", "007"]),
            "tags" => (0..self.random.usize(1..20)).for_each(|_| self.one_of(&["a_long_name,", "b, ", "1,5,", "é ,"])),
            "material" => self.one_of(&["color=#f80*2", "color = hex(\"f80\") , roughness\t=0,5", ""]),
            "transform" => {
                let field = self.pick(&["", "position=", "scale ="]);
                self.token(field);
                self.list("(", 3, 1);
            }
            _ => {
                for separator in [",", ";", ","] {
                    self.list("(", 3, 2);
                    self.token(separator);
                }
            }
        }
        let end = self.pick(&[";", ";", " ;;", "\n"]);
        self.token(end);
    }

    fn block(&mut self, header: &str, depth: u32) {
        self.token(header);
        self.token("{");
        (0..self.random.u32(..4)).for_each(|_| self.item(depth + 1));
        self.token("}");
    }

    fn item(&mut self, depth: u32) {
        match self.random.u32(if depth == 0 {
            0..6
        } else if depth < 3 {
            1..14
        } else {
            5..14
        }) {
            0 => self.token("<render>{exposure:2 msaa:0}"),
            1 | 2 => {
                let header = self.pick(&["[a]", "[ old  door ]", "[b_$n:p]", "[c : p ,q ]"]);
                self.block(header, depth);
            }
            3 => self.block(&format!("prefab  r{}:p", self.text.len()), depth),
            4 => {
                let header = self.pick(&["for $n in 0..2 ", "for  $i\nin -1 ..$n*0+1", "for $i in 1. .. 2."]);
                self.block(header, depth);
            }
            5 => {
                self.token(&format!("let $v{}", self.text.len()));
                self.token("=");
                self.number(0);
                self.token(";");
            }
            _ => self.statement(),
        }
    }
}

/// The checked values, and the kinds of mistake.
fn meaning(text: &str) -> String {
    let checked = check_text(text);
    let stage = &checked.stages[0];
    let records = stage.entities.iter().flat_map(|entity| &entity.components).chain(&stage.configs);
    let values: Vec<_> = records.map(|record| (record.name(), &record.values)).collect();
    let names: Vec<_> = stage.entities.iter().map(|entity| &entity.name).collect();
    let mut codes: Vec<_> = checked.diagnostics.iter().map(|each| each.code).collect();
    codes.dedup();
    format!("{names:?} {values:?} {codes:?}")
}

/// Returns `None` for a text with a syntax error.
#[track_caller]
fn formatted_faithfully(text: &str) -> Option<String> {
    let formatted = match format(text) {
        Err(Refusal::SyntaxErrors) => return None,
        outcome => outcome.unwrap_or_else(|_| panic!("cannot format:\n{text}")),
    };
    let again = format(&formatted).unwrap();
    assert!(again == formatted, "not idempotent:\n{text}\n----\n{formatted}\n----\n{again}");
    assert!(meaning(&formatted) == meaning(text), "the meaning changed:\n{text}\n----\n{formatted}");
    assert!(formatted.lines().all(|line| line == line.trim_end()), "{formatted:?}");
    Some(formatted)
}

#[test]
fn any_layout_formats_once_and_keeps_its_comments_and_meaning() {
    let mut count = 0;
    for seed in 0..1500 {
        let text = "let $n = 1; prefab p {} prefab q { [lid] {} }".to_owned();
        let mut scribbler = Scribbler { random: Rng::with_seed(seed), comments: Vec::new(), text };
        (0..3).for_each(|_| scribbler.item(0));
        let Some(formatted) = formatted_faithfully(&scribbler.text) else { continue };
        let kept: Vec<String> = parse(&formatted).comments.into_iter().map(|comment| comment.text).collect();
        assert_eq!(kept, scribbler.comments, "{formatted}");
        count += 1;
    }
    assert!(count > 1300, "only {count} scenes parsed");
}

#[test]
fn so_does_any_mangled_scene_that_still_parses() {
    let texts = ["names", "values", "rules", "tests", "behaviour", "effects", "older", "composing"]
        .map(|name| std::fs::read_to_string(format!("tests/mistakes/{name}.bloss")).unwrap());
    let (mut random, mut count) = (Rng::with_seed(5), 0);
    for round in 0..1000 {
        let mut letters: Vec<char> = texts[round % texts.len()].chars().collect();
        for _ in 0..random.usize(1..3) {
            let at = random.usize(..letters.len() - 1);
            let piece = random.choice([" ", "\n", "", "// note\n", ",", "-", "1", ";", "."]).unwrap();
            letters.splice(at..at + random.usize(..2), piece.chars());
        }
        count += usize::from(formatted_faithfully(&String::from_iter(letters)).is_some());
    }
    assert!(count > 200, "only {count} scenes parsed");
}

#[test]
fn the_layout_is_as_the_manual_says() {
    let messy = "\n\ninclude   \"a.bloss\"\nlet $gap=2*$n;\n\n\n\n// A crate.\nprefab crate:box,wood{model:a.glb,0,\n\
                 transform:(1,2,3) // where\n\n[lid]{}}\nfor $i in 0 .. 3 {[c_$i:crate]{timer:1}}";
    let tidy = "include \"a.bloss\";\nlet $gap = 2 * $n;\n\n// A crate.\nprefab crate : box, wood\n{\n    model: a.glb, 0;\n    \
                transform: (1, 2, 3); // where\n\n    [lid] {}\n}\nfor $i in 0..3 { [c_$i : crate] { timer: 1; } }\n";
    assert_eq!(format(messy).unwrap(), tidy);
    let long = format(&format!("[a] {{ tags: {}; }}", ["word"; 40].join(", "))).unwrap();
    assert!(long.lines().count() == 6 && long.lines().all(|line| line.len() <= 120), "{long}");
}
