//! JUnit XML, with one suite for each file.

use super::text;
use crate::report::printable;
use crate::testing::outcome::{Outcome, Results, Status};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::writer::ElementWriter;
use std::io;

type Xml = Writer<Vec<u8>>;

pub fn render(results: &Results) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    let suite = |xml: &mut Xml, tests: &[Outcome]| {
        let element = with_totals(xml.create_element("testsuite"), &tests[0].file, tests);
        element.write_inner_content(|xml| tests.iter().try_for_each(|test| case(xml, test))).map(drop)
    };
    let written = xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None))).and_then(|()| {
        with_totals(xml.create_element("testsuites"), "bloss", &results.tests).write_inner_content(|xml| {
            results.tests.chunk_by(|a, b| a.file == b.file).try_for_each(|tests| suite(xml, tests))
        })
    });
    written.expect("memory takes every write");
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}

fn with_totals<'a>(element: ElementWriter<'a, Vec<u8>>, name: &str, tests: &[Outcome]) -> ElementWriter<'a, Vec<u8>> {
    let count = |statuses: &[Status]| tests.iter().filter(|test| statuses.contains(&test.status)).count().to_string();
    element.with_attributes([
        ("name", printable(name).as_str()),
        ("tests", &tests.len().to_string()),
        ("failures", &count(&[Status::Failed])),
        ("errors", "0"),
        ("skipped", &count(&[Status::Unchanged, Status::Skipped])),
        ("time", &format!("{:.3}", tests.iter().map(|test| test.seconds).sum::<f64>().abs())),
    ])
}

fn case(xml: &mut Xml, test: &Outcome) -> io::Result<()> {
    let element = xml.create_element("testcase").with_attributes([
        ("name", printable(&test.name).as_str()),
        ("classname", &printable(&test.file)),
        ("time", &format!("{:.3}", test.seconds)),
    ]);
    let details = text::details(test, 50).join("\n");
    if test.status == Status::Passed && details.is_empty() {
        return element.write_empty().map(drop);
    }
    let skipped =
        |xml: &mut Xml, why| xml.create_element("skipped").with_attribute(("message", why)).write_empty().map(drop);
    let written = element.write_inner_content(|xml| match test.status {
        Status::Unchanged => skipped(xml, "unchanged since it passed"),
        Status::Skipped => skipped(xml, "skip: true"),
        Status::Failed => {
            let failure = xml.create_element("failure").with_attribute(("message", text::headline(test).as_str()));
            failure.write_text_content(BytesText::new(&details)).map(drop)
        }
        Status::Passed | Status::Updated => {
            xml.create_element("system-out").write_text_content(BytesText::new(&details)).map(drop)
        }
    });
    written.map(drop)
}
