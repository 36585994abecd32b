use bloss_grammar::parse;
use bloss_grammar::tree::{Argument, Item, ItemKind, SyntaxErrorKind, Value, ValueKind};

/// Every construct of the language, and the habits of Bloss1's files.
const EVERYTHING: &str = r#"// before
<render> { tone_map: aces; exposure: +2. }   // after
<post_processing>
{
	bloom_pass: 2, 0, 5, 0.25,
	fog_pass: 1, (0, 0, 0), (10, 50);
	fxaa_pass: ;
}
include "lib/parts.bloss";
let $step = 15e-1 * (2 + -$gap);
prefab lamp : fixture, glowing { model: lamps\tall.glb, 0; point_light: color = rgb(1, .5, 0) }
for $n in 0..$count + 1 { [lamp_$n : lamp] { transform: position = ($n * $step, 0, 0); [bulb] { shape: sphere } } }
[old door]
{
    text: fonts//a.ttf, ~Knock, (twice) // hard~, "it's ~shut~"; // inside
    transform_animation: 2, (0, 1, 0), 1.5; // between
        (0, 2, 0), 3;
    state_machine: Rig|Open
    model: C:\models\1/2.glb
    timer: 5// last
}
"#;

fn show_value(value: &Value) -> String {
    let all = |values: &[Value]| values.iter().map(show_value).collect::<Vec<_>>().join(" ");
    match &value.kind {
        ValueKind::Number(number) => number.to_string(),
        ValueKind::Color(digits) => format!("color<{digits}>"),
        ValueKind::Word(word) => format!("word<{word}>"),
        ValueKind::String(text) => format!("string<{text}>"),
        ValueKind::Tuple(values) => format!("({})", all(values)),
        ValueKind::Variable(name) => format!("${name}"),
        ValueKind::Call { function, arguments } => format!("call<{}>({})", function.text, all(arguments)),
        ValueKind::Negation(operand) => format!("-{}", show_value(operand)),
        ValueKind::Chain { first, rest } => {
            let rest: String =
                rest.iter().map(|(operator, value)| format!(" {operator:?} {}", show_value(value))).collect();
            format!("[{}{rest}]", show_value(first))
        }
        ValueKind::Malformed => "malformed".to_owned(),
    }
}

fn outline(items: &[Item], depth: usize) -> String {
    let argument = |each: &Argument| {
        each.name.iter().map(|name| name.text.clone() + "=").collect::<String>() + &show_value(&each.value)
    };
    let line = |item: &Item| {
        let (head, body) = match &item.kind {
            ItemKind::Config { name, body } => (format!("config {}", name.text), &body[..]),
            ItemKind::Entity(each) | ItemKind::Prefab(each) => {
                let kind = if matches!(item.kind, ItemKind::Entity(_)) { "entity" } else { "prefab" };
                let bases: String = each.bases.iter().map(|base| format!(" < {}", base.text)).collect();
                (format!("{kind} {}{bases}", each.name.text), &each.body[..])
            }
            ItemKind::Statement(each) => (
                format!("{}: {}", each.name.text, each.arguments.iter().map(argument).collect::<Vec<_>>().join(" ")),
                &[][..],
            ),
            ItemKind::Include(path) => (format!("include {}", show_value(path)), &[][..]),
            ItemKind::Let { name, value } => (format!("let {} = {}", name.text, show_value(value)), &[][..]),
            ItemKind::For { name, start, end, body } => {
                (format!("for {} from {} to {}", name.text, show_value(start), show_value(end)), &body[..])
            }
        };
        format!("{}{}\n{}", "  ".repeat(depth), head.trim_end(), outline(body, depth + 1))
    };
    items.iter().map(line).collect()
}

#[test]
fn the_whole_language_parses_and_keeps_its_comments() {
    let file = parse(EVERYTHING);
    assert_eq!(file.errors, []);
    let comments: Vec<&str> = file.comments.iter().map(|comment| &EVERYTHING[comment.span.clone()]).collect();
    assert_eq!(comments, ["// before", "// after", "// inside", "// between", "// last"]);
    insta::assert_snapshot!(outline(&file.items, 0));
}

#[test]
fn parsing_resumes_after_each_kind_of_mistake() {
    use SyntaxErrorKind::*;
    let cases = [
        ("[a] { x: (1, 2; y: 3; }", Unclosed('(')),
        ("[a] { x: (1, 2\n y: 3; }", Unclosed('(')),
        ("[a] { x: (1 2); y: 3; }", InTuple),
        ("[a] { x: 1 2; y: 3; }", InStatement),
        ("[a] { x: 1,, 2; y: 3; }", InStatement),
        ("[a] { x: \"open\n y: 3; }", Unclosed('"')),
        ("[a] { x 1; y: 3; }", Stray),
        ("# note\n# more\n[a] { y: 3; }", Stray),
        ("[a { y: 3; }", Unclosed('[')),
        ("<a { y: 3; }", Unclosed('<')),
        ("[a] y: 3; }", MissingBody),
        ("[] { y: 3; }", MissingName),
        ("[a] { y: 3; } }", StrayClose),
        ("[a] { y: 3;", Unclosed('{')),
    ];
    for (text, expected) in cases {
        let file = parse(&format!("{text}\n[next] {{ z: 4; }}"));
        assert_eq!(file.errors.iter().map(|error| error.kind).collect::<Vec<_>>(), [expected], "{text}");
        assert!(outline(&file.items, 0).ends_with("  y: 3\nentity next\n  z: 4\n"), "{text}");
    }
}

#[test]
fn deep_nesting_is_one_error_and_a_long_sum_is_none() {
    for text in
        [format!("[a] {{ x: {}", "(".repeat(100_000)), "[a] {".repeat(100_000), format!("x: {}", "f(".repeat(9999))]
    {
        assert_eq!(parse(&text).errors.iter().filter(|error| error.kind == SyntaxErrorKind::TooDeep).count(), 1);
    }
    assert_eq!(parse(&format!("x: 1{}", " + --1".repeat(100_000))).errors, []);
}

#[test]
fn any_text_parses_with_its_errors_inside_it() {
    let mut random = fastrand::Rng::with_seed(2);
    let spice: Vec<char> = "{}[]()<>;:,=\"~$/*#.-\n é❤\0".chars().collect();
    for _ in 0..2000 {
        let mut letters: Vec<char> = EVERYTHING.chars().collect();
        for _ in 0..random.usize(1..20) {
            let at = random.usize(..letters.len());
            letters.splice(at..at + random.usize(..2), random.bool().then(|| spice[random.usize(..spice.len())]));
        }
        let text: String = letters.into_iter().collect();
        for error in parse(&text).errors {
            assert!(
                text.get(error.span.clone()).is_some() && error.kind != SyntaxErrorKind::TooDeep,
                "{error:?} in {text}"
            );
        }
    }
}
