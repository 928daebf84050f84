import { workEngine } from "../../engine/engines";
import type { HeldSheet, Misfit } from "../../engine/protocol";
import { useAnswer } from "../../engine/use-answer";

/** The scores of a sheet that the rules cannot use. */
export function useMisfits(sets: string[], sheet: HeldSheet | undefined): Misfit[] {
  return useAnswer(workEngine, "review_sheet", sheet && { sets, sheet }).answer ?? [];
}
