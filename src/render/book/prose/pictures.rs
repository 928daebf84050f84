//! Puts an author's pictures inside the book, so that it is one file.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;

use crate::base::limits;
use crate::base::source::Span;
use crate::project::files::{FileKind, Files, real_path, without_dots};
use crate::render::book::press::Press;

const FORMATS: [(&str, &str); 7] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("avif", "image/avif"),
    ("svg", "image/svg+xml"),
];

pub trait Pictures {
    /// At most `most` bytes of the picture at `path`, which a file in `folder` asks for.
    fn read(&self, path: &Path, folder: &Path, most: u64) -> Option<Vec<u8>>;
}

/// The pictures that are below the folder of the file that asks, or below the current one. A
/// stranger's rules could otherwise put any picture on the machine into a book that is handed out.
pub struct PicturesIn<'f>(pub &'f dyn Files);

impl Pictures for PicturesIn<'_> {
    fn read(&self, path: &Path, folder: &Path, most: u64) -> Option<Vec<u8>> {
        let found = self
            .0
            .find(path)
            .filter(|found| found.kind == FileKind::File)?;
        let is_below = |folder: &Path| found.real_path.starts_with(real_path(self.0, folder));
        let is_near = is_below(&Path::new(".").join(folder)) || is_below(Path::new("."));
        if !is_near || format_of(&found.real_path).is_none() {
            return None;
        }
        self.0.read(path, most).ok()
    }
}

pub struct Picture {
    pub path: String,
    /// All of it, as an address.
    pub data: String,
}

/// Warns if it cannot be had. `place` is where it is asked for.
pub fn embedded(press: &Press, place: &Span, address: &str) -> Option<Picture> {
    let left_out = |why: &str, help: &str| {
        press.left_out(
            format!("This picture is not in the book, since {why}."),
            place,
            help,
        );
        None
    };

    if address.contains(':') || address.starts_with("//") {
        let help = "Save it beside this file, and write its name alone, as in `![A map](map.png)`.";
        return left_out("a book loads nothing from elsewhere", help);
    }
    let folder = Path::new(place.source().name())
        .parent()
        .unwrap_or(Path::new(""));
    let name = percent_decode_str(address).decode_utf8_lossy();
    let path: PathBuf = folder.join(name.replace('\\', "/"));
    let Some(format) = format_of(&path) else {
        return left_out(
            "a browser may not show it",
            "Save it as PNG, JPEG, WebP or SVG.",
        );
    };

    let room = press.picture_room.get();
    let Some(bytes) = press.pictures.read(&path, folder, room + 1) else {
        let help =
            "Put it in this file's folder, or in one below. In the workbench, add it under Book.";
        return left_out("it was not found", help);
    };
    let Some(room) = room.checked_sub(bytes.len() as u64) else {
        press.picture_room.set(0);
        let why = format!(
            "the pictures come to more than {} MiB",
            limits::PICTURE_BYTES >> 20
        );
        return left_out(&why, "Save them at a smaller size.");
    };
    press.picture_room.set(room);

    Some(Picture {
        path: without_dots(&path).to_string_lossy().replace('\\', "/"),
        data: format!("data:{format};base64,{}", BASE64_STANDARD.encode(bytes)),
    })
}

fn format_of(path: &Path) -> Option<&'static str> {
    let ending = path.extension()?;
    let format = FORMATS
        .iter()
        .find(|(known, _)| ending.eq_ignore_ascii_case(known));
    format.map(|&(_, format)| format)
}
