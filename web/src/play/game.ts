// What the workbench puts into a book for its script to play.

import type { FileText } from "../engine/protocol";

export const GAME_ELEMENT = "rulesmith-game";

export interface Game {
  /** Without its house rules, so that switching one on makes no other game of it. */
  title: string;
  /** The author's project, by which a game is known again after its title changes. */
  project: string;
  sets: string[];
  files: readonly FileText[];
}
