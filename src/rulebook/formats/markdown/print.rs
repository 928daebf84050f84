//! What the dialects' layout becomes when a text is to be printed. The ends of a box are marked with
//! the comments `<!--box KINDS-->` and `<!--/box-->`.

use super::dialect::Rewriter;

#[derive(Default)]
pub struct Boxes {
    /// For each of Homebrewery's, how many `{{` were open around it.
    braced: Vec<usize>,
    /// How many of Quarto's `:::` are open.
    fenced: usize,
}

impl Rewriter<'_> {
    pub fn mark(&mut self, comment: &str) {
        if self.boxes.is_some() {
            self.replace(0, &format!("\n\n<!--{comment}-->\n\n"));
        }
    }

    /// Deals with a line that is all layout, or gives `None`. `content` is without its margin.
    pub fn printed_line(&mut self, content: &str) -> Option<()> {
        let boxes = self.boxes.as_mut()?;
        // These are for the pages and the styles that Homebrewery would have made.
        let is_footer = content.starts_with("{{footnote") && content.ends_with("}}");
        let opens_settings = matches!(content, "```metadata" | "```css" | "<style>");

        if let Some(kinds) = content.strip_prefix(":::") {
            let opens = kinds.contains(char::is_alphabetic);
            if opens {
                boxes.fenced += 1;
                self.mark("box note");
            } else if boxes.fenced > 0 {
                boxes.fenced -= 1;
                self.mark("/box");
            }
        } else if opens_settings {
            let end = if content == "<style>" {
                "\n</style>"
            } else {
                "\n```"
            };
            self.at += self.text[self.at..].find(end)? + 1;
        } else if !is_footer {
            return None;
        }
        self.at += self.rest_of_line().len();
        Some(())
    }

    /// A `{{note,wide` that starts a line and is not closed on it opens a box.
    pub fn open_box(&mut self, settings: &str) {
        if self.boxes.is_none() || !self.starts_line() || self.rest_of_line().contains("}}") {
            return;
        }
        if let Some(boxes) = &mut self.boxes {
            boxes.braced.push(self.open_braces);
        }

        let mut kinds: Vec<&str> = settings.trim().split(',').collect();
        kinds.retain(|kind| kind.chars().all(char::is_alphanumeric));
        self.mark(&format!("box {}", kinds.join(" ")));
    }

    pub fn close_box(&mut self) {
        let around = self.open_braces;
        if let Some(boxes) = &mut self.boxes
            && boxes.braced.pop_if(|&mut open| open == around).is_some()
        {
            self.mark("/box");
        }
    }

    /// Each `Term :: definition` has a line to itself.
    pub fn end_definition(&mut self, content: &str) {
        if self.boxes.is_some() && content.contains("::") && !content.starts_with('|') {
            self.replace(0, "  ");
        }
    }
}
