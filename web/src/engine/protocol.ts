// Made from src/workbench. To renew it, run `UPDATE_TYPES=1 cargo test --lib workbench`.

/**
 * A seed is text, since it can be too large for JavaScript's numbers.
 */
export type Action = { "kind": "roll", seed: string, } | { "kind": "replay", dice: string, } | { "kind": "odds" } | { "kind": "simulate", seed: string, times: number, };

export type Answered = { name: string, answer: string, };

/**
 * One of the files that make up the attachment, end to end.
 */
export type Attached = { name: string, length: number, };

/**
 * What there is to ask about a rule.
 */
export type BalanceForm = { outcomes: Array<Choice>, 
/**
 * The likeliest to be solved for comes first.
 */
inputs: Array<Choice>, };

export type BalanceRequest = { question: Question, 
/**
 * The outcomes whose chance is followed.
 */
of: Array<string>, wanted: BalanceWanted, };

export type BalanceTable = { title: string, 
/**
 * The first has the headings.
 */
rows: Array<Array<string>>, notes: Array<string>, };

export type BalanceWanted = { "kind": "solve", input: string, chance: string, } | { "kind": "talents" } | { "kind": "party" };

export type BookFiles = { html: string, markdown: string, warnings: Array<Problem>, };

export type BookRequest = { sets: Array<string>, is_for_designer: boolean, chapters: Array<FileText>, 
/**
 * The pin files of the project.
 */
pins: Array<FileText>, 
/**
 * The text of each is its bytes in base64url.
 */
pictures: Array<FileText>, };

export type BrokenExample = { title: string, reasons: Array<string>, place: Place, };

export type Cell = number | string;

export type ChangedLines = { titles: Array<string>, removed: Array<string>, added: Array<string>, };

export type CharacterOdds = { 
/**
 * It has a tick for each character.
 */
chart: Chart, notes: Array<string>, };

export type CharactersRequest = { question: Question, 
/**
 * The characters who are not wanted, so that a new one shows at once.
 */
left_out: Array<string>, };

export type Chart = { title: string, x_name: string, y_name: string, 
/**
 * Whether the figures are chances, from 0 to 1.
 */
is_chance: boolean, ticks: Array<Tick>, series: Array<Series>, 
/**
 * The ticks worth drawing. Beyond them lie only the thinnest tails.
 */
first_drawn: number, last_drawn: number, 
/**
 * The tick of the value that the question has.
 */
marked: number | null, };

export type Checked = { files: Array<FileReport>, };

/**
 * One of several things to pick from.
 */
export type Choice = { value: string, label: string, };

export type Command = { action: Action, sets: Array<string>, 
/**
 * A rule or dice, and then its inputs.
 */
words: Array<string>, character: string | null, rival: string | null, of: string | null, };

export type Comparison = { before: Array<string>, after: Array<string>, };

export type Completion = { label: string, text: string, kind: string, };

export type Completions = { 
/**
 * The word that a completion replaces.
 */
place: Place, options: Array<Completion>, };

export type Control = { name: string, label: string, note: string | null, takes: string, widget: Widget, 
/**
 * What the input comes to, whether it was set, filled in or left to its default.
 */
value: string, is_chosen: boolean, 
/**
 * Whether it has no default, so that its value is only a typical one until it is set.
 */
is_required: boolean, 
/**
 * Whether the rule does without it, so that it can be tucked away.
 */
is_optional: boolean, 
/**
 * Whether a character in the question supplies it.
 */
is_on_sheet: boolean, 
/**
 * Whether an opponent would.
 */
reads_rival: boolean, };

export type Cursor = { path: string, offset: number, };

export type CurveReading = "exactly" | "at_least" | "at_most";

export type CurveSummary = { facts: Array<string>, notes: Array<string>, problem: Problem | null, 
/**
 * The dice that the problem's help offers in their place.
 */
suggestions: Array<string>, };

export type Curves = { 
/**
 * It has a series for each expression, empty if that has no odds.
 */
chart: Chart, summaries: Array<CurveSummary>, };

export type CurvesRequest = { dice: Array<TypedDice>, reading: CurveReading, };

export type Differences = { added: Array<string>, removed: Array<string>, changed: Array<ChangedLines>, swings: Array<Swing>, unmeasured: Array<string>, broken_examples: Array<BrokenExample>, };

export type Drafted = { text: string, skills: number, characters: number, todos: number, 
/**
 * What was not read.
 */
warnings: Array<Problem>, };

export type Edit = { place: Place, text: string, };

export type ExampleResult = { title: string, rule: string | null, place: Place, status: ExampleStatus, failures: Array<Problem>, };

export type ExampleStatus = "passes" | "fails" | "not_run";

export type FileReport = { path: string, problems: Array<Problem>, outline: Array<OutlineItem>, };

export type FileText = { path: string, text: string, };

export type Finding = { problem: Problem, 
/**
 * The line of the pin that it is about.
 */
pin: number | null, };

export type Fix = { title: string, edit: Edit, };

export type Form = { title: string, summary: string, controls: Array<Control>, 
/**
 * Empty if the rule reads no character.
 */
characters: Array<Choice>, 
/**
 * The scores that the character lacks, and what is used for each.
 */
stand_ins: Array<string>, reads_rival: boolean, rolls_dice: boolean, };

export type GameCard = { name: string, title: string, summary: string, };

export type Goal = { title: string, 
/**
 * Otherwise its figures are averages.
 */
is_chance: boolean, };

/**
 * How a pin would point at a figure.
 */
export type Handle = { heading: string, quote: string, };

export type HeldScore = { key: string, name: string, 
/**
 * As a rule file would give it: `3`, `d8` or `Good`.
 */
value: string, };

/**
 * Players' browsers store this as it is, so its fields can never change.
 */
export type HeldSheet = { 
/**
 * What a question calls it. It stays the same when the name changes.
 */
key: string, name: string, scores: Array<HeldScore>, has: Array<HeldThing>, };

/**
 * A talent or a thing.
 */
export type HeldThing = { key: string, name: string, };

export type Hover = { place: Place, text: string, };

export type ImportRequest = { files: Array<Attached>, 
/**
 * A file of the game that the draft is to add to, if it is not to be a game of its own.
 */
game: string | null, };

export type KeptRoll = { roll: RollRequest, title: string, };

export type ManualBlock = { "kind": "prose", html: string, } | { "kind": "rules", path: string | null, text: string, } | { "kind": "terminal", text: string, };

export type MarkedBlock = { "kind": "heading", level: number, runs: Array<Run>, } | { "kind": "paragraph", runs: Array<Run>, } | { "kind": "lines", runs: Array<Run>, } | { "kind": "table", rows: Array<Array<Array<Run>>>, };

export type Mechanic = { title: string, 
/**
 * The steps of the ladder that it takes, if it takes one.
 */
steps: Array<string>, };

/**
 * Why the rules cannot use one score.
 */
export type Misfit = { key: string, reason: string, };

export type NewCharacter = { path: string, sheet: HeldSheet, };

export type NewFile = { path: string, 
/**
 * The file that was open.
 */
beside: string | null, };

export type NewHouseRule = { game: string, title: string, };

export type NewSkill = { path: string, name: string, description: string, mechanic: string | null, attribute: string | null, 
/**
 * What the difficulty depends on, such as `surface`.
 */
depends_on: string, situations: Array<Situation>, };

export type NewTalent = { target: TalentTarget, name: string, description: string, 
/**
 * One of those that `talent_form` gives.
 */
value: string, amount: string, };

export type Odds = { outcomes: Array<OutcomeChance>, facts: Array<string>, notes: Array<string>, best_play: Array<PlayTable>, charts: Array<Choice>, chart_name: string | null, chart: Chart | null, 
/**
 * Whether the chart is a curve, which can be read in several ways.
 */
is_curve: boolean, };

export type OddsRequest = { question: Question, 
/**
 * One of `Odds::charts`. If the rule has no such chart, it gets its first.
 */
chart: string | null, reading: CurveReading, estimate: boolean, 
/**
 * Whether the chances of the outcomes are enough, with no chart.
 */
is_brief: boolean, };

export type Offered = { name: string, title: string, 
/**
 * Every earlier offer of the roll, to send again with the answer to this one.
 */
earlier: Array<Answered>, 
/**
 * There are none if best play is too much work.
 */
goals: Array<Goal>, options: Array<OfferedOption>, more_options: number, };

export type OfferedOption = { answer: string, 
/**
 * One for each goal.
 */
worth: Array<number>, is_best: boolean, };

export type OtherAnswer = { 
/**
 * The inputs in use, both typed and filled in.
 */
inputs: string, problem: Problem | null, };

export type OtherQuestion = { 
/**
 * None, for plain dice.
 */
sets: Array<string>, 
/**
 * A rule, or dice. It is empty until the author has picked one.
 */
rule: string, 
/**
 * As on the command line: `bonus=5 dc=10,15`.
 */
inputs: string, };

export type OutcomeChance = { name: string, chance: number, 
/**
 * Only if it is short enough to read.
 */
fraction: string | null, };

export type OutlineItem = { name: string, kind: string, 
/**
 * The name of the rule that it is, or may be a change to.
 */
rule: string | null, place: Place, };

export type Page = { name: string, 
/**
 * The first has the page's title.
 */
sections: Array<Section>, };

export type PageFigure = { text: string, status: Status, working: string | null, 
/**
 * `None` if its words are too like another figure's for a pin to tell them apart.
 */
handle: Handle | null, };

export type PageMark = { figure: PageFigure | null, finding: Finding | null, };

export type PairRow = { label: string, 
/**
 * One for each column.
 */
chances: Array<number>, };

export type Pairs = { values: Array<Choice>, down: Choice | null, across: Choice | null, columns: Array<string>, rows: Array<PairRow>, notes: Array<string>, };

export type PairsRequest = { question: Question, 
/**
 * Two of `Pairs::values`. One that the rule does not have gives way to one that it has.
 */
down: string | null, across: string | null, };

export type PinChange = { "kind": "all" } | { "kind": "add", figure: Handle, term: string, others: Array<Handle>, } | { "kind": "remove", line: number, };

export type PinRequest = { chapter: ProofRequest, change: PinChange, };

/**
 * `from` and `to` count UTF-16 units.
 */
export type Place = { path: string, line: number, from: number, to: number, };

export type PlayTable = { title: string, aim: string, 
/**
 * The last column is the answer.
 */
headings: Array<string>, rows: Array<Array<string>>, is_whole: boolean, };

export type Possession = { key: string, name: string, summary: string, };

export type Problem = { code: string, is_warning: boolean, message: string, help: string | null, place: Place | null, related: Array<Related>, fixes: Array<Fix>, working: Array<string>, };

/**
 * The chapter itself is the attachment.
 */
export type ProofRequest = { sets: Array<string>, name: string, 
/**
 * The text of its pin file.
 */
pins: string, };

export type Proofread = { blocks: Array<MarkedBlock>, 
/**
 * In reading order.
 */
marks: Array<PageMark>, 
/**
 * What was not read, and findings that have no place on the page.
 */
remarks: Array<Finding>, entries_checked: number, pins_checked: number, };

export type Question = { sets: Array<string>, 
/**
 * A rule, or dice.
 */
rule: string, inputs: { [key in string]: string }, character: string | null, rival: string | null, 
/**
 * A player's own characters. One of them stands in for the game's character of its key.
 */
sheets?: Array<HeldSheet>, };

export type Related = { label: string, place: Place, };

export type Rename = { at: Cursor, name: string, };

export type RollRequest = { question: Question, 
/**
 * The faces thrown at the table. Without them, the seed gives the dice.
 */
dice: string | null, seed: number, 
/**
 * The offers that have been answered. The roll stops at the next one.
 */
answers: Array<Answered>, 
/**
 * Whether best play answers the rest instead.
 */
plays_on: boolean, };

export type Rolled = { result: string, dice: Array<string>, working: Array<WorkingLine>, 
/**
 * Why the rule refused, and what its `say` lines said.
 */
remarks: Array<string>, 
/**
 * The choice that the roll has stopped at. It then has no result yet.
 */
offer: Offered | null, };

export type Roster = { characters: Array<HeldSheet>, attributes: Array<ScoreField>, skills: Array<ScoreField>, 
/**
 * The talents, and then the things that some rule asks about.
 */
possessions: Array<Possession>, };

export type RuleComparison = { sets: Comparison, swing: Swing, };

export type RuleItem = { name: string, title: string, 
/**
 * `skill`, `mechanic`, `formula`, `table` or `advancement`.
 */
kind: string, 
/**
 * Whether it is in one of the project's own files.
 */
is_own: boolean, };

export type Run = { text: string, 
/**
 * A position among the page's marks.
 */
mark: number | null, };

export type ScoreField = { key: string, name: string, 
/**
 * What it can be, if it is a step of a ladder.
 */
steps: Array<Choice>, is_dice: boolean, 
/**
 * Whole names, such as `Trade (Smith)`.
 */
specialities: Array<Choice>, takes_any_speciality: boolean, };

export type Section = { title: string, anchor: string, level: number, blocks: Array<ManualBlock>, };

export type Series = { name: string, 
/**
 * A figure for each tick, where there is one.
 */
figures: Array<number | null>, };

export type SetCard = { name: string, title: string, summary: string, is_shipped: boolean, first_file: string, 
/**
 * A set in the project's top folder is a part of the game, until it is switched off.
 */
starts_on: boolean, };

export type SheetChange = { "kind": "rename", name: string, } | { "kind": "score", name: string, value: string, } | { "kind": "gain", name: string, } | { "kind": "lose", name: string, };

export type SheetEdit = { sets: Array<string>, sheet: HeldSheet, change: SheetChange, };

export type SheetReview = { sets: Array<string>, sheet: HeldSheet, };

export type Shelf = { game: SetCard, house_rules: Array<SetCard>, };

export type SideBySide = { 
/**
 * What all the questions have, and so can be compared by.
 */
subjects: Array<Choice>, of: string | null, is_curve: boolean, chart: Chart | null, 
/**
 * One for each of the other questions.
 */
others: Array<OtherAnswer>, notes: Array<string>, };

export type SideBySideRequest = { question: Question, others: Array<OtherQuestion>, 
/**
 * One of `SideBySide::subjects`. If it is not among them, the first is taken.
 */
of: string | null, reading: CurveReading, };

export type Situation = { name: string, step: string, };

export type SkillForm = { mechanics: Array<Mechanic>, attributes: Array<string>, };

export type Start = { "kind": "template", template: number, title: string, } | { "kind": "copy", game: string, } | { "kind": "house_rule", game: string, title: string, };

export type Starts = { templates: Array<TemplateCard>, games: Array<GameCard>, };

export type Status = "unchecked" | "given" | "confirmed" | "wrong";

/**
 * A situation that shows how one rule's odds change. A mixed change has two.
 */
export type Swing = { rule: string, verdict: Verdict, 
/**
 * How the outcomes were ranked, if they were.
 */
ranking: string | null, 
/**
 * The chance that moves, or the value whose average does.
 */
subject: string, 
/**
 * The series of the rule's chart that add up to the subject.
 */
parts: Array<string>, character: string | null, is_chance: boolean, inputs: { [key in string]: string }, situation: string, before: number, after: number, };

/**
 * A rule, as one file of the project sees it.
 */
export type TalentTarget = { path: string, rule: string, };

export type TemplateCard = { title: string, dice: string, summary: string, };

export type Tick = { label: string, 
/**
 * Where it stands on the axis, unless it is a name.
 */
number: number | null, };

export type TypedDice = { text: string, 
/**
 * Whether to roll many times in place of working out the exact odds.
 */
estimate: boolean, };

export type Verdict = "buff" | "nerf" | "mixed" | "unknown";

export type WeaveRequest = { sets: Array<string>, manuscript: FileText, };

export type Widget = { "kind": "switch" } | { "kind": "slider", min: number, max: number, } | { "kind": "list", options: Array<Choice>, } | { "kind": "dice" };

export type WorkingLine = { depth: number, name: string, text: string, 
/**
 * The house rule or talent that wrote the line.
 */
layer: string | null, place: Place | null, };

export interface Calls {
  set_files: { request: Array<FileText>; answer: null };
  decode: { request: string; answer: string };
  csv: { request: Array<Array<Cell>>; answer: string };
  starts: { request: null; answer: Starts };
  start: { request: Start; answer: Array<FileText> };
  curves: { request: CurvesRequest; answer: Curves };
  manual: { request: null; answer: Array<Page> };
  check: { request: null; answer: Checked };
  complete: { request: Cursor; answer: Completions | null };
  hover: { request: Cursor; answer: Hover | null };
  definition: { request: Cursor; answer: Place | null };
  rename: { request: Rename; answer: Array<Edit> };
  format: { request: string; answer: string };
  shipped_file: { request: string; answer: string };
  new_file: { request: NewFile; answer: string };
  skill_form: { request: string; answer: SkillForm };
  add_skill: { request: NewSkill; answer: Edit };
  add_character: { request: NewCharacter; answer: Edit };
  talent_form: { request: TalentTarget; answer: Array<Choice> };
  add_talent: { request: NewTalent; answer: Edit };
  examples: { request: null; answer: Array<ExampleResult> };
  rules: { request: Array<string>; answer: Array<RuleItem> };
  form: { request: Question; answer: Form };
  odds: { request: OddsRequest; answer: Odds };
  roll: { request: RollRequest; answer: Rolled };
  keep_roll: { request: KeptRoll; answer: Edit };
  pairs: { request: PairsRequest; answer: Pairs };
  characters: { request: CharactersRequest; answer: CharacterOdds };
  games: { request: null; answer: Array<Choice> };
  side_by_side: { request: SideBySideRequest; answer: SideBySide };
  balance_form: { request: Question; answer: BalanceForm };
  balance: { request: BalanceRequest; answer: BalanceTable };
  roster: { request: Array<string>; answer: Roster };
  edit_sheet: { request: SheetEdit; answer: HeldSheet };
  review_sheet: { request: SheetReview; answer: Array<Misfit> };
  house_rules: { request: string; answer: Shelf };
  new_house_rule: { request: NewHouseRule; answer: FileText };
  compare: { request: Comparison; answer: Differences };
  compare_rule: { request: RuleComparison; answer: Chart | null };
  proofread: { request: ProofRequest; answer: Proofread };
  pin: { request: PinRequest; answer: string };
  weave: { request: WeaveRequest; answer: string };
  import: { request: ImportRequest; answer: Drafted };
  book: { request: BookRequest; answer: BookFiles };
  command: { request: Command; answer: string };
}
