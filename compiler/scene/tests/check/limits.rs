//! Input that is too large is refused, and what is merely large stays quick.

use crate::common::{check_text, codes};
use bloss_scene::Code;

#[test]
fn expansion_past_a_limit_is_refused() {
    let chain =
        |count: usize, link: &dyn Fn(usize, usize) -> String| (1..count).map(|n| link(n, n - 1)).collect::<String>();
    for scene in [
        "for $i in 0..1e15 {}".to_owned(),
        "for $i in 0..100000 { for $j in 0..100000 { [a] {} } }".to_owned(),
        "let $n = 500; for $i in 0..$n { for $j in 0..$n { for $k in 0..$n { let $x = $i * $j * $k; } } }".to_owned(),
        "[a] { for $i in 0..20000 { parameter: p$i; } }".to_owned(),
        "<input> { for $i in 0..20000 { action: a$i, space; } }".to_owned(),
        "for $i in 0..60 { <audio> { for $j in 0..9000 { bus: b${i}_$j; } } }".to_owned(),
        "for $i in 0..60 { <test> { for $j in 0..9000 { camera: c${i}_$j, (0, 0, 1); } } }".to_owned(),
        "for $i in 0..5000 { <test t$i> {} } <test *> { for $i in 0..9000 { hold: jump, $i; } }".to_owned(),
        format!("prefab p {{}} <game> {{ prefabs: {}p; }}", "p, ".repeat(100_000)),
        "for $i in 0..2000 { [a] { tags: t; } } <test> { for $i in 0..9000 { expect: @t.position.y, below = 1; } }"
            .to_owned(),
        format!(
            "prefab p0 {{}} {} [a : p59] {{}}",
            chain(60, &|n, m| format!("prefab p{n} {{ [a : p{m}] {{}} [b : p{m}] {{}} }}"))
        ),
        format!("prefab p0 {{}} {} [a : p4999] {{}}", chain(5000, &|n, m| format!("prefab p{n} : p{m} {{}}"))),
        doubling("ab", "\"@@\"", 60),
        doubling("1", "(@, @)", 60),
        format!("{} let $w = ({}1);", doubling("1", "(@, @)", 16), "$v16, ".repeat(1000)),
        format!("{} [a] {{ tags: {}1; }}", doubling("1", "(@, @)", 16), "$v16, ".repeat(1000)),
        "prefab p { [b] {} } [a : p] { for $i in 0..5000 { [b] { let $x = 1; } } }".to_owned(),
    ] {
        let checked = check_text(&scene);
        assert_eq!(codes(&checked), [Code::TooLarge], "{}", &scene[..scene.len().min(70)]);
    }
    assert_eq!(codes(&check_text(vec![0; 500_000_001])), [Code::TooLarge]);
}

/// `$v0` is `first`, and each later variable is `twice` the one before, for which `@` stands.
fn doubling(first: &str, twice: &str, times: usize) -> String {
    let later = (1..=times).map(|n| format!("let $v{n} = {};", twice.replace('@', &format!("$v{}", n - 1))));
    format!("let $v0 = {first}; {}", later.collect::<String>())
}

#[test]
fn a_limit_is_reported_where_a_comma_might_be_a_decimal_one() {
    // The statement is read twice, and the limit falls in either reading.
    for shift in ["", "let $w = $v15;"] {
        let text = doubling("ab", "\"@@\"", 15) + shift;
        let checked = check_text(text + "[a] { for $i in 0..9000 { material: 1,0, 0, name = $v15; } }");
        assert!(codes(&checked).contains(&Code::TooLarge), "{}", checked.rendered);
    }
}

#[test]
fn a_flood_of_diagnostics_is_cut_short_and_keeps_its_error() {
    let warned = "[a] { timer: 1; timer: 2; }\n".repeat(1200) + "[b] { nothing: 1; }";
    for text in [warned, "[a] { nothing: 1; } ".repeat(6000), "}\n".repeat(1200)] {
        let checked = check_text(text);
        assert_eq!(checked.diagnostics.len(), 1000);
        assert!(checked.diagnostics[999].is_error() && checked.rendered.contains("Only 1000 errors and warnings"));
        assert!(checked.rendered.contains("scene.bloss:1:"));
    }
}

/// Each would take minutes if its time were quadratic.
#[test]
fn many_entities_open_braces_and_long_names_are_checked_quickly() {
    assert_eq!(check_text("for $i in 0..300000 { [a] {} }").rendered, "");
    assert_eq!(check_text(format!("let $b = 1; [a] {{ tags: \"{}}}\"; }}", "${x ".repeat(200_000))).rendered, "");
    let [known, unknown] = ["a", "b"].map(|letter| letter.repeat(300_000));
    assert_eq!(codes(&check_text(format!("let ${known} = 1; let $c = ${unknown};"))), [Code::UnknownName]);
}
