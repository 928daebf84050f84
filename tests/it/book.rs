//! `book`: the players' edition, the designer's, and the author's own chapters and pictures.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::common::{self, folder_with};

const GAME: &str = include_str!("../pages/harbour.rules");
const CHAPTER: &str = include_str!("../pages/harbour.md");
const PICTURE: &[u8] = b"<svg xmlns='http://www.w3.org/2000/svg'/>";

fn harbour() -> tempfile::TempDir {
    folder_with(&[
        ("game.rules", GAME.as_bytes()),
        ("chapter.md", CHAPTER.as_bytes()),
        ("the quay.svg", PICTURE),
    ])
}

/// The page that `book WORDS` writes.
fn page(folder: &Path, words: &str) -> String {
    let ran = common::run(folder, &format!("book {words} -o book.html"));
    assert_eq!(ran.status, 0, "{}", ran.screen());
    fs::read_to_string(folder.join("book.html")).unwrap()
}

#[test]
fn the_players_book_tells_the_rules_in_sentences() {
    let ran = common::run(harbour().path(), "book game.rules chapter.md");
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    let book = ran.stdout;

    for code in ["```", ">=", "outcome Clean", "{", "}", "rules:", "\\page"] {
        assert!(!book.contains(code), "{code}");
    }
    // With rank 0, Calm needs a 6 on two dice, which is 26 in 36.
    assert!(book.contains("| Calm | 72% |"));
    // Once under the mechanic, and once on the page for the GM.
    assert_eq!(book.matches("The chance of Clean or Rough").count(), 2);
    common::assert_snapshot("book", &book);
}

#[test]
fn the_designers_edition_keeps_the_code_and_every_chart() {
    let folder = harbour();
    let designer = page(folder.path(), "game.rules --edition designer");
    assert!(designer.contains("outcome Clean when margin &gt;= 3"));
    assert_eq!(designer.matches("<svg").count(), 4);
    assert_eq!(page(folder.path(), "game.rules").matches("<svg").count(), 0);
}

#[test]
fn chapters_keep_their_order_boxes_and_pictures() {
    let folder = harbour();
    let later = "Odds by rank:\n\n`rules: chart of row rank=0..3 sea=calm`\n";
    fs::write(folder.path().join("at-sea.md"), later).unwrap();
    let book = page(folder.path(), "chapter.md game.rules at-sea.md");

    let mut rest = book.split_once("<main>").unwrap().1;
    for expected in [
        ">Putting Out</h2>",
        "A choppy sea is 8.",
        "<a href=\"#heading-2\">",
        "<div class=\"note\">",
        "Ask the harbourmaster",
        "</div>",
        "<img src=\"data:image/svg+xml;base64,PHN2ZyB4bWxucz0n",
        "<h3 id=\"heading-2\">Fares",
        ">At sea</h2>",
        "<svg",
        ">Mechanics</h2>",
    ] {
        rest = rest
            .split_once(expected)
            .unwrap_or_else(|| panic!("{expected}"))
            .1;
    }
}

#[test]
fn a_chapter_is_the_same_however_it_is_saved() {
    let folder = harbour();
    let clean = page(folder.path(), "game.rules chapter.md");
    let windows = CHAPTER.replace('\n', "\r\n");
    let unicode: Vec<u8> = format!("\u{FEFF}{windows}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [format!("\u{FEFF}{windows}").into_bytes(), unicode] {
        fs::write(folder.path().join("chapter.md"), saved).unwrap();
        assert!(page(folder.path(), "game.rules chapter.md") == clean);
    }
}

#[test]
fn what_is_left_out_is_said() {
    let rules = "skill Row {\n  roll total = d6\n  example \"Wrong\" { # warning: not-printed\n    dice 3\n    \
                 expect total = 4\n  }\n}\n";
    let chapter = "![](lost.png) # warning: not-printed\n\n![](https://example.org/a.png) # warning: not-printed\n\n\
                   ![](../private.svg) # warning: not-printed\n\n![](huge.png) # warning: not-printed\n\n\
                   <b>Bold</b> # warning: not-printed\n\n![[Another note]] # warning: not-printed\n";
    let folder = folder_with(&[("private.svg", PICTURE)]);
    let game = folder.path().join("game");
    fs::create_dir(&game).unwrap();
    fs::write(game.join("a.rules"), rules).unwrap();
    fs::write(game.join("b.md"), chapter).unwrap();
    fs::File::create(game.join("huge.png"))
        .unwrap()
        .set_len(33 << 20)
        .unwrap();

    let expected = [
        common::marked("a.rules", rules),
        common::marked("b.md", chapter),
    ];
    assert_eq!(common::reported(&game, "book b.md"), expected.concat());
    assert!(!page(&game, "b.md").contains("<img"));
}

#[test]
fn a_hole_that_cannot_be_filled_stops_the_book_and_a_chapter_is_never_replaced() {
    let folder = harbour();
    let ran = common::run(
        folder.path(),
        "book game.rules chapter.md -o chapter.md --force",
    );
    assert_eq!(ran.status, 2);
    assert_eq!(
        fs::read_to_string(folder.path().join("chapter.md")).unwrap(),
        CHAPTER
    );

    fs::write(
        folder.path().join("chapter.md"),
        "Sea\n\n`rules: Sea.Chopy`\n",
    )
    .unwrap();
    let reported = common::reported(folder.path(), "book game.rules chapter.md -o book.html");
    assert_eq!(reported, ["chapter.md:3 error unknown-name"]);
    assert!(!folder.path().join("book.html").exists());
}

#[test]
fn a_book_agrees_with_its_own_rules() {
    let folder = tempfile::tempdir().unwrap();
    for (sets, file) in [
        (
            "-r soterion-wilderness -r soterion-chained-eights",
            "book.md",
        ),
        ("-r soterion", "book.html"),
        ("-r dnd5e", "book.md"),
        ("-r fate", "book.html"),
    ] {
        for edition in ["players", "designer"] {
            let book = format!("book {sets} -o {file} --edition {edition}");
            assert_eq!(common::run(folder.path(), &book).status, 0);

            let report = common::json(folder.path(), &format!("proof {file} {sets}"));
            assert_eq!(report["diagnostics"], json!([]), "{book}");
            assert!(report["checked"].as_u64() > Some(5), "{book}");
        }
    }
}

#[test]
fn markup_in_names_and_prose_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let rules = "ruleset \"<u>Title\"\nskill \"<script>go()</script>\" {\n  > *Bold* <script>go()</script> [link](javascript:go()) ![picture](http://example.com/a.png)\n  ruling \"<img src=x onerror=go()>\"\n  roll total = d6\n  outcome \"<u>Win\" when total > 3\n  outcome Lose otherwise\n  example \"</pre><u>\" {\n    dice 4\n    expect \"<u>Win\"\n  }\n}\n";
    fs::write(folder.path().join("a.rules"), rules).unwrap();
    let written = |name: &str| {
        assert_eq!(
            common::run(folder.path(), &format!("book -o {name}")).status,
            0
        );
        fs::read_to_string(folder.path().join(name)).unwrap()
    };
    let mut from_markdown = String::new();
    pulldown_cmark::html::push_html(
        &mut from_markdown,
        pulldown_cmark::Parser::new(&written("book.md")),
    );
    for page in [written("book.html"), from_markdown] {
        assert!(page.contains("<em>Bold</em>") && page.contains("&lt;script&gt;go()"));
        assert!(
            ["<script>go", "<u>", "<img", "href=\"javascript"]
                .iter()
                .all(|markup| !page.contains(markup)),
            "{page}"
        );
    }
}

#[test]
fn a_chapter_that_a_rule_has_left_behind_is_told_of() {
    let folder = harbour();
    let example =
        "# Row\n\nExample: Ilse rows across a canal. She rolls 4 and 2, and the result is Clean.\n";
    fs::write(folder.path().join("row.md"), example).unwrap();
    assert!(common::reported(folder.path(), "book game.rules row.md").is_empty());

    // Her sheet makes the total 9, which is 3 over a calm sea.
    fs::write(
        folder.path().join("game.rules"),
        GAME.replace("margin >= 3", "margin >= 4"),
    )
    .unwrap();
    let reported = common::reported(folder.path(), "book game.rules row.md");
    assert_eq!(reported, ["row.md:3 warning stale-chapter"]);
}

#[test]
fn a_chapter_may_be_all_pictures_up_to_a_limit() {
    let folder = harbour();
    let reported = |count: usize| {
        fs::write(
            folder.path().join("maps.md"),
            "![](<the quay.svg>)\n\n".repeat(count),
        )
        .unwrap();
        common::reported(folder.path(), "book game.rules maps.md")
    };
    assert!(reported(1_000).is_empty());
    assert_eq!(reported(1_001), ["maps.md:1 error limit"]);
}
