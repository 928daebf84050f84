//! What `import` drafts from spreadsheets, and the main roll that it finds in a text.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::common;

const SKILLS: &str = "Skill,Attribute,Description\nRow,Grit,Pull an oar\nBluff,Guile,Lie well\n";

/// Without its comments, which name the file.
fn draft(files: &[(&str, &[u8])]) -> String {
    let folder = common::folder_with(files);
    let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
    let report = common::json(
        folder.path(),
        &format!("import {} -o draft.rules", names.join(" ")),
    );
    let ran = common::run(folder.path(), "check draft.rules");
    assert_eq!(ran.status, 0, "{report}\n{}", ran.screen());

    let lines = report["text"].as_str().unwrap().lines();
    let rules: Vec<&str> = lines
        .filter(|line| !line.trim_start().starts_with('#'))
        .collect();
    rules.join("\n")
}

fn workbook(csv: &str) -> Vec<u8> {
    let mut rows = String::new();
    for line in csv.lines() {
        let cells = line
            .split(',')
            .map(|cell| format!("<c t=\"inlineStr\"><is><t>{cell}</t></is></c>"));
        rows += &format!("<row>{}</row>", cells.collect::<String>());
    }
    let relation = |kind: &str, target: &str| {
        format!(
            "<Relationships><Relationship Id=\"a\" Target=\"{target}\" Type=\"http://schemas.\
             openxmlformats.org/officeDocument/2006/relationships/{kind}\"/></Relationships>"
        )
    };
    let sheets = "<workbook xmlns:r=\"r\"><sheets><sheet name=\"A\" sheetId=\"1\" r:id=\"a\"/></sheets></workbook>";

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", sheets.to_owned()),
        (
            "xl/_rels/workbook.xml.rels",
            relation("worksheet", "worksheets/a.xml"),
        ),
        (
            "xl/worksheets/a.xml",
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_sheet_gives_the_same_draft_however_it_is_saved() {
    let clean = draft(&[("skills.csv", SKILLS.as_bytes())]);
    assert!(
        clean.contains("skill Row") && clean.contains("attribute Guile"),
        "{clean}"
    );

    for saved in [
        SKILLS.replace(',', ";"),
        SKILLS.replace(',', "\t"),
        format!("\u{FEFF}{}", SKILLS.replace('\n', "\r\n")),
        format!("Our skills,,\n,,\n{}", SKILLS.replace("oar\n", "oar\n,,\n")),
        SKILLS.replace("Skill,Attribute", "SKILL, attribute "),
    ] {
        assert_eq!(draft(&[("skills.csv", saved.as_bytes())]), clean, "{saved}");
    }
    assert_eq!(draft(&[("skills.xlsx", &workbook(SKILLS))]), clean);
}

#[test]
fn characters_come_with_their_scores() {
    let party = b"Name,Grit,Guile,Row,Bluff\nOda,3,1,2,\nPim,0,4,,5\n";
    let text = draft(&[("skills.csv", SKILLS.as_bytes()), ("party.csv", party)]);
    let (_, pim) = text.split_once("character Pim").unwrap();
    assert!(
        pim.contains("Guile: 4") && pim.contains("Bluff: 5") && !pim.contains("Row"),
        "{text}"
    );
}

#[test]
fn an_untidy_sheet_is_not_misread() {
    let skills = SKILLS.replace("Guile,", "Guile.,");
    let party = b"Name,Grit,Guile\nOda,3,(1)\nPim the Elder of the Marsh,0,4\nTotal,3,3\n";
    let text = draft(&[("skills.csv", skills.as_bytes()), ("party.csv", party)]);
    assert!(text.contains("attributes Grit, Guile\n"), "{text}");
    assert!(text.contains("character Oda {\n  Grit: 3\n}"), "{text}");
    assert!(
        text.contains("Pim the Elder") && !text.contains("Total"),
        "{text}"
    );
}

#[test]
fn a_sheet_that_gives_nothing_is_named() {
    let files = [("skills.csv", SKILLS), ("party.csv", "Who,Grit\nOda,3\n")];
    let folder = common::folder_with(&files.map(|(name, text)| (name, text.as_bytes())));
    let text = common::run(folder.path(), "import skills.csv party.csv").stdout;
    assert!(text.contains("character was found in party.csv"), "{text}");
    assert!(!text.contains("found in skills.csv"), "{text}");
}

#[test]
fn the_main_roll_is_the_one_for_checks() {
    for (words, dice) in [
        (
            "To make a skill check, roll 3d8 against the difficulty.",
            "3d8",
        ),
        ("Roll two ten-sided dice for any test.", "2d10"),
        (
            "A test succeeds if you roll under your skill on percentile dice.",
            "d100",
        ),
    ] {
        let page = format!("# Rules\n\nRoll 2d4 damage. Roll 2d4 damage again.\n\n{words}\n");
        let text = draft(&[("book.md", page.as_bytes())]);
        assert!(text.contains(&format!("roll total = {dice}")), "{text}");
    }
}

#[test]
fn sheets_add_to_a_game_that_is_written() {
    let folder = crate::common::folder_with(&[
        ("game.rules", include_bytes!("../pages/harbour.rules")),
        (
            "skills.csv",
            b"Skill,Attribute,Trained\nRow,Arm,no\nBail,Arm,no\nSound,Ear,yes\n",
        ),
        (
            "crew.csv",
            b"Name,Arm,Ear,Row,Bail\nOdo,1,2,1,3\nIlse,0,0,0,0\n",
        ),
    ]);
    let run = |line: &str| crate::common::run(folder.path(), line);
    let ran = run("import skills.csv crew.csv -r . -o more.rules");
    assert_eq!(
        ran.stdout,
        "Drafted 2 skills and 1 character in more.rules, with 1 TODO to work through.\n"
    );
    assert_eq!(run("check").status, 0);

    // 2 + 3 on the dice and a rank of 3 are just enough for 8.
    assert!(
        run("roll bail sea=choppy --as odo --dice 2,3")
            .stdout
            .contains("Result: Rough")
    );
    assert!(
        run("roll sound sea=calm --as odo")
            .stdout
            .contains("This needs training.")
    );
    assert_eq!(run("import skills.csv -r .").status, 1);
}
