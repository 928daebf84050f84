//! `rulesmith new`

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::save::save;
use super::{Done, Output};
use crate::api::rules::Rules;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::project::files::{Disk, real_path, unreadable};
use crate::query::starter::{as_title, new_game, new_house_rule};

#[derive(Args)]
pub struct New {
    /// The name of the set, and of the folder that is made for it
    name: PathBuf,
    /// Make it a house rule for this set
    #[arg(long, value_name = "SET")]
    extends: Option<String>,
}

impl New {
    pub fn run(self, output: Output) -> Done {
        let title = as_title(&self.name.file_name().unwrap_or_default().to_string_lossy());
        if !title.contains(char::is_alphanumeric) {
            return self.refuse(
                "is not a name",
                "Give the name of a new folder, as in `rulesmith new my-game`.",
            );
        }
        let is_empty_folder = self
            .name
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_none());
        if self.name.exists() && !is_empty_folder {
            return self.refuse("is already there", "Choose another name.");
        }

        let base = match &self.extends {
            Some(base) => Some((base, Rules::load([base])?)),
            None => None,
        };

        let file = self.name.join("main.rules");
        std::fs::create_dir_all(&self.name).map_err(|error| {
            unreadable(format!(
                "The folder `{}` cannot be made: {error}.",
                self.name.display()
            ))
        })?;
        let text = match base {
            Some((base, rules)) => new_house_rule(&title, &self.way_to(base), &rules.stack),
            None => new_game(&title),
        };
        save(&file, &text)?;

        let file = file.display().to_string();
        output.result(&json!({ "file": file }), || {
            format!("Made {file}. In that folder, try `rulesmith test` and `rulesmith list`.\n")
        })
    }

    fn refuse(&self, cause: &str, help: &str) -> Done {
        let message = format!("`{}` {cause}.", self.name.display());
        Err(Diagnostic::request(Code::CommandLine, message)
            .help(help)
            .into())
    }

    /// A path after `extends` starts from the new file's folder.
    fn way_to(&self, base: &str) -> String {
        let path = Path::new(base);
        if !path.exists() {
            return base.to_owned();
        }

        // The two folders can then be moved or shared together.
        let (from, to) = (real_path(&Disk, &self.name), real_path(&Disk, path));
        let pairs = from.components().zip(to.components());
        let shared = pairs.take_while(|(a, b)| a == b).count();
        // On Windows, there is no way from one drive to another, and a real path starts with `\\?\`.
        if shared == 0 {
            return with_slashes(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
        }

        let mut way = PathBuf::from_iter(from.components().skip(shared).map(|_| ".."));
        way.extend(to.components().skip(shared));
        with_slashes(&way)
    }
}

/// Every system reads `/`, and a backslash at the end of a path would escape its closing quote.
fn with_slashes(path: &Path) -> String {
    path.display().to_string().replace(MAIN_SEPARATOR, "/")
}
