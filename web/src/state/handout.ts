// A book that plays uses the workbench's views, with no project behind them.

import { signal } from "@preact/signals";
import type { FileText } from "../engine/protocol";

/** The rule files that such a book carries. Its reader can neither see nor change them. */
export const handout = signal<readonly FileText[] | undefined>(undefined);
