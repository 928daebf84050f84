use crate::chances::Chances;
use crate::diagnostic::Diagnostic;
pub fn chart(_: &Chances, _: Option<&str>) -> Result<String, Diagnostic> {
    todo!()
}
pub const CHART_START: &str = "";
