//! Rewrites what Homebrewery, Obsidian and Quarto put within a line as common Markdown.

use super::dialect::Rewriter;
use crate::rulebook::formats::is_note_mark;

/// The end of a piece of markup is looked for within this many bytes.
const LONGEST_MARKUP: usize = 500;
/// The characters that such markup starts with.
const OPENERS: [char; 11] = ['\\', '`', '%', '{', '}', '[', '!', '$', '^', '=', ':'];
const MEDIA_ENDINGS: [&str; 12] = [
    "avif", "bmp", "gif", "jpeg", "jpg", "mp3", "mp4", "ogg", "png", "svg", "wav", "webp",
];

/// What lies between `open`, which `text` starts with, and the next `close` on that line.
pub fn enclosed<'t>(text: &'t str, open: &str, close: &str) -> Option<&'t str> {
    let rest = text.strip_prefix(open)?;
    let near = &rest[..rest.floor_char_boundary(LONGEST_MARKUP)];
    let (inside, _) = near.split_once(close)?;
    (!inside.contains('\n')).then_some(inside)
}

/// Each method that gives an `Option` deals with one kind of markup at the start of `rest`, or
/// gives `None` and does nothing.
impl<'t> Rewriter<'t> {
    /// Rewrites up to the end of the line.
    pub fn inline(&mut self) {
        loop {
            let rest = &self.text[self.at..];
            let plain = rest.find(|c| c == '\n' || OPENERS.contains(&c));
            self.keep(plain.unwrap_or(rest.len()));

            let rest = &self.text[self.at..];
            let rewritten = match rest.as_bytes() {
                [] | [b'\n', ..] => return,
                [b'\\', ..] => self.escape(rest),
                [b'`', ..] => self.code(rest),
                [b'%', b'%', ..] => self.comment(rest),
                [b'{', b'{', ..] => self.open_span(rest),
                [b'}', b'}', ..] => self.close_span(),
                [b'{', ..] => self.attributes(rest),
                [b'!', b'[', b'[', ..] => self.embed(rest),
                [b'[', b'[', ..] => self.wikilink(rest),
                [b'[', b'!', ..] => self.callout(rest),
                [b'[', b'^', ..] => self.note_mark(rest),
                [b'$', b'[', ..] => self.variable(rest),
                [b'^', b'[', ..] => self.inline_note(rest),
                [b'^', ..] => self.superscript(rest),
                [b'=', b'=', ..] => self.highlight(rest),
                [b':', b':', ..] => self.definition(rest),
                _ => None,
            };
            if rewritten.is_none() {
                self.keep(1);
            }
        }
    }

    fn skip(&mut self, length: usize) -> Option<()> {
        self.at += length;
        Some(())
    }

    /// Whether only indenting and the marks of a quotation come before this on its line.
    pub fn starts_line(&self) -> bool {
        let before = self.text[..self.at].trim_end_matches([' ', '\t', '>']);
        before.is_empty() || before.ends_with('\n')
    }

    /// `\{`
    fn escape(&mut self, rest: &str) -> Option<()> {
        rest[1..]
            .chars()
            .next()
            .filter(char::is_ascii_punctuation)?;
        self.keep(2);
        Some(())
    }

    /// Code is shown as it is written.
    fn code(&mut self, rest: &str) -> Option<()> {
        let ticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
        let code_and_end = enclosed(rest, ticks, ticks).map_or(0, |code| code.len() + ticks.len());
        self.keep(ticks.len() + code_and_end);
        Some(())
    }

    /// `%%a comment, over any number of lines%%`
    fn comment(&mut self, rest: &str) -> Option<()> {
        let (comment, _) = rest[2..].split_once("%%")?;
        self.skip(comment.len() + "%%%%".len())
    }

    /// `{{note,color:red `, or Quarto's `{{< shortcode >}}`.
    fn open_span(&mut self, rest: &str) -> Option<()> {
        if let Some(shortcode) = enclosed(rest, "{{<", ">}}") {
            let length = shortcode.len() + "{{<>}}".len();
            if shortcode.trim_start().starts_with("include") {
                self.warn_of_other_file(length);
            }
            return self.skip(length);
        }

        let mut is_quoted = false;
        let mut length = rest.len();
        for (at, c) in rest.char_indices().skip(2) {
            is_quoted ^= c == '"';
            let is_space = c.is_whitespace() && c != '\n';
            if c == '\n' || (!is_quoted && (is_space || matches!(c, '{' | '}'))) {
                length = at + if is_space { c.len_utf8() } else { 0 };
                break;
            }
        }
        self.open_box(&rest[2..length]);
        self.open_braces += 1;
        self.skip(length)
    }

    /// `}}`
    fn close_span(&mut self) -> Option<()> {
        self.open_braces = self.open_braces.checked_sub(1)?;
        self.close_box();
        self.skip(2)
    }

    /// `{color:red}` straight after some markup or on a line of its own, `{#id}`, `{.class}` or
    /// `{/* a comment */}`.
    fn attributes(&mut self, rest: &str) -> Option<()> {
        let inside = enclosed(rest, "{", "}")?;
        let length = inside.len() + "{}".len();
        let before = &self.text[..self.at];
        // Homebrewery's own snippets leave a space between a picture and its size.
        let follows_markup = before.ends_with(['*', '_', ')', ']', '}', '`', '~'])
            || (before.ends_with(") ") && inside.contains(':'));
        let after = rest[length..].trim_start_matches(' ');
        let is_alone = self.starts_line() && (after.is_empty() || after.starts_with('\n'));

        let is_style = (follows_markup || is_alone) && inside.starts_with(char::is_alphabetic);
        if !is_style && !inside.starts_with(['#', '.', '/', '-']) {
            return None;
        }
        // The brackets of Quarto's `[words]{.class}` are not shown either.
        let written = &mut self.common.text;
        let near = written.floor_char_boundary(written.len().saturating_sub(LONGEST_MARKUP));
        if written.ends_with(']')
            && let Some(open) = written[near..].rfind('[')
        {
            written.replace_range(near + open..=near + open, " ");
            written.replace_range(written.len() - 1.., " ");
        }
        self.skip(length)
    }

    /// `![[another note]]` or `![[picture.png|300]]`
    fn embed(&mut self, rest: &str) -> Option<()> {
        let inside = enclosed(rest, "![[", "]]")?;
        let length = inside.len() + "![[]]".len();
        let file = inside.split(['|', '\\', '#']).next().unwrap_or_default();
        let ending = file.trim().rsplit('.').next().unwrap_or_default();
        if !MEDIA_ENDINGS.contains(&ending.to_lowercase().as_str()) {
            self.warn_of_other_file(length);
        } else if self.boxes.is_some() {
            self.replace(0, &format!("![](<{}>)", file.trim()));
        }
        self.skip(length)
    }

    fn warn_of_other_file(&mut self, length: usize) {
        if self.boxes.is_some() {
            let message = "This shows the text of another file, which is not in the book here.";
            return self.warn(
                length,
                message,
                "Make that file a chapter, or paste its text in.",
            );
        }
        self.warn(
            length,
            "This shows the text of another file, which was not read here.",
            "Proofread that file too, or paste its text in.",
        );
    }

    /// `[[note]]`, `[[note#heading]]` or `[[note|the words shown]]`
    fn wikilink(&mut self, rest: &str) -> Option<()> {
        let inside = enclosed(rest, "[[", "]]")?;
        if inside.contains('[') || rest[inside.len() + "[[]]".len()..].starts_with('(') {
            return None;
        }
        let shown = match inside.split_once('|') {
            Some((_, alias)) => alias,
            None => inside.rsplit(['#', '/']).next().unwrap_or(inside),
        };
        self.at += "[[".len() + inside.len() - shown.len();
        self.keep(shown.len());
        self.skip("]]".len())
    }

    /// `> [!note]- Title`. The kind `example` labels what follows as one.
    fn callout(&mut self, rest: &str) -> Option<()> {
        let kind = enclosed(rest, "[!", "]").filter(|kind| !kind.contains('['))?;
        if !self.starts_line() {
            return None;
        }
        let line = self.rest_of_line();
        let title = line[kind.len() + "[!]".len()..].trim_start_matches(['+', '-', ' ']);
        let length = line.len() - title.len();

        if title.trim().eq_ignore_ascii_case("example") {
            self.replace(line.len(), "Example:");
        } else if kind.eq_ignore_ascii_case("example") && !title.starts_with("Example") {
            self.replace(length, "Example: ");
        } else if self.boxes.is_some() && !title.is_empty() {
            self.replace(length, "##### ");
        } else {
            self.at += length;
        }
        Some(())
    }

    /// `[^1]`, but not the `[^1]:` that starts the note itself.
    fn note_mark(&mut self, rest: &str) -> Option<()> {
        let length = enclosed(rest, "[^", "]")?.len() + "[^]".len();
        if self.boxes.is_some() {
            self.replace(length, &format!("\\[{}\\]", &rest[2..length - 1]));
            return Some(());
        }
        if self.starts_line() && rest[length..].starts_with(':') {
            self.keep(length);
            return Some(());
        }
        self.skip(length)
    }

    /// `^[a footnote]`
    fn inline_note(&mut self, rest: &str) -> Option<()> {
        let note = enclosed(rest, "^[", "]")?;
        let start = self.at + "^[".len();
        self.notes.push(start..start + note.len());
        self.skip(note.len() + "^[]".len())
    }

    /// `^1^`, or the `^name` with which Obsidian ends a paragraph that is linked to.
    fn superscript(&mut self, rest: &str) -> Option<()> {
        if let Some(raised) = enclosed(rest, "^", "^").filter(|raised| !raised.contains(' ')) {
            self.at += 1;
            if is_note_mark(raised) {
                self.at += raised.len();
            } else {
                self.keep(raised.len());
            }
            return self.skip(1);
        }

        let after = rest[1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
        let ends_line = after.is_empty() || after.starts_with('\n');
        if !ends_line || !self.text[..self.at].ends_with([' ', '\n']) {
            return None;
        }
        self.skip(rest.len() - after.len())
    }

    /// `$[name]` or `$[name](value)`
    fn variable(&mut self, rest: &'t str) -> Option<()> {
        let name = enclosed(rest, "$[", "]")?;
        let length = name.len() + "$[]".len();
        if let Some(value) = enclosed(&rest[length..], "(", ")") {
            self.variables.set(name, value);
            self.at += length + "(".len();
            self.keep(value.len());
            return self.skip(")".len());
        }

        let value = self.variables.value(name);
        if value.is_none() {
            self.warn(
                length,
                match self.boxes {
                    None => "The value of this variable is not known, so it was not checked.",
                    Some(_) => "The value of this variable is not known, so the book has `…`.",
                },
                "Only a variable that this file sets to plain words or a number is read.",
            );
        }
        self.replace(length, value.unwrap_or("…"));
        Some(())
    }

    /// Either end of `==highlighted words==`.
    fn highlight(&mut self, rest: &str) -> Option<()> {
        if !self.is_in_highlight {
            enclosed(rest, "==", "==")
                .filter(|words| !words.is_empty() && !words.starts_with([' ', '=']))?;
        }
        self.is_in_highlight = !self.is_in_highlight;
        self.skip(2)
    }

    /// `Term :: definition`, where the definition may also start the next line.
    fn definition(&mut self, rest: &str) -> Option<()> {
        let length = rest.len() - rest.trim_start_matches(':').len();
        let written = &mut self.common.text;
        if written.ends_with('\n') && !written.ends_with("\n\n") {
            written.replace_range(written.len() - 1.., " ");
        }
        if self.boxes.is_some() {
            written.truncate(written.trim_end_matches(' ').len());
        }
        let near = written.floor_char_boundary(written.len().saturating_sub(LONGEST_MARKUP));
        let term = written[near..].trim_end_matches([' ', '*', '_']);
        let has_colon = term.is_empty() || term.ends_with([':', '\n']);
        self.replace(length, if has_colon { " " } else { ": " });
        Some(())
    }
}
