import { batch, computed, signal } from '@preact/signals';
import type { RunFile } from '../../formats/run-file.ts';
import { forVariant, variantOf } from '../../grader/incident/variant.ts';
import { EXTENSIONS, type LabPackage, type Language, type Reference, type ViewName } from '../../grader/lab-package.ts';
import type { CheckResult, ScenarioRun } from '../../grader/report.ts';
import { diagnosticMarks } from '../c-compiler/marks.ts';
import type { PageCompiler } from '../c-compiler/page-compiler.ts';
import { positionAtTime, positionOf, startOf } from '../views/cursor.ts';
import type { LineMark } from './editor/editor.ts';
import { movedLine } from './moved-line.ts';
import type { Attempt, Runner } from './runner.ts';
import { writePractice } from './storage/place.ts';
import { SavedWork, type Work } from './storage/saved-work.ts';

export type TraceTab = ViewName | 'diff' | 'events';

/** An incident's transcript names its variant, which is the first public one unless given. */
export function starterOf(
  { info, starter, c, references }: LabPackage,
  language: Language,
  variant = references[0]?.variant ?? 0,
): string {
  if (language === 'c' && c) return c.starter;
  return info.kind === 'incident' ? forVariant(variant, starter) : starter;
}

export interface BenchParts {
  course: string;
  lab: LabPackage;
  language: Language;
  work: Work;
  runner: Runner;
  /** Set when the language is C. */
  compiler?: PageCompiler | undefined;
  /** Set in a lab that has several languages: the reader's work in each, and the way to its bench. */
  choice?: { works: SavedWork[]; choose(language: Language): void } | undefined;
  /** In a class, the variant of an incident that this student is marked on. */
  assigned?: { studentId: string; variant: number };
  /** Set when the work is that of a run file. */
  review?: { run: RunFile; close(): void };
}

/** One open lab: what is selected in it, and what its buttons do. */
export class Bench {
  readonly course: string;
  readonly lab: LabPackage;
  readonly language: Language;
  readonly work: Work;
  /** The same work, unless it is a run file's. */
  readonly saved: SavedWork | null;
  readonly runner: Runner;
  readonly compiler: BenchParts['compiler'];
  readonly choice: BenchParts['choice'];
  readonly assigned: BenchParts['assigned'];
  readonly review: BenchParts['review'];
  /** The student's work is then the transcript of a live terminal, and not code. */
  readonly isIncident: boolean;

  readonly seed = signal(0);
  readonly scenario = signal('');
  private readonly moved = signal<{ run: ScenarioRun; position: number } | null>(null);
  readonly resultsTab = signal<'checks' | 'output' | 'compiler'>('checks');
  /** Whether the lab's header has the editor's place. */
  readonly showsGiven = signal(false);
  readonly traceTab = signal<TraceTab>('events');
  readonly selectedCheck = signal<CheckResult | null>(null);
  /** A line of the source as it ran. Each new object scrolls the editor to it. */
  readonly pointedLine = signal<{ line: number } | null>(null);

  readonly outcome = computed(() => this.runner.outcomes.value[this.scenario.value]);
  readonly cursor = computed(() => {
    const run = this.outcome.value?.run;
    const moved = this.moved.value;
    if (!run) return 0;
    return moved?.run === run ? moved.position : startOf(run);
  });
  readonly stale = computed(() => {
    const outcome = this.outcome.value;
    return outcome !== undefined && outcome.source !== this.work.source.value;
  });
  /** Whether the run on show is one that the latest Check judged. */
  readonly judged = computed(() => {
    const shown = this.outcome.value?.run;
    return this.runner.checked.value?.report.runs.some((run) => run === shown) ?? false;
  });
  /** The trace checks that judged the run on show. */
  readonly diffs = computed(() => {
    const checks = this.judged.value ? this.runner.checked.value?.report.checks : [];
    return checks?.filter((check) => check.scenario === this.scenario.value && check.diff) ?? [];
  });
  readonly marks = computed(() => this.findMarks());

  constructor({ course, lab, language, work, runner, compiler, choice, assigned, review }: BenchParts) {
    this.course = course;
    this.lab = lab;
    this.language = language;
    this.compiler = compiler;
    this.choice = choice;
    this.work = work;
    this.saved = work instanceof SavedWork ? work : null;
    this.runner = runner;
    this.assigned = assigned;
    this.review = review;
    this.seed.value = lab.references[0]?.seed ?? 0;
    this.scenario.value = lab.info.scenarios[0]?.id ?? '';
    this.traceTab.value = lab.info.views[0] ?? 'events';
    this.isIncident = lab.info.kind === 'incident';
  }

  /** That of the chosen seed, or of the variant that is assigned or that an incident's transcript names. */
  get reference(): Reference {
    const { references } = this.lab;
    const first = references[0] as Reference;
    if (this.review) return first;
    if (!this.isIncident) return references.find(({ seed }) => seed === this.seed.value) ?? first;
    const variant = this.assigned?.variant ?? variantOf(this.work.source.value) ?? first.variant;
    // An incident's reference holds for every variant.
    return references.find((each) => each.variant === variant) ?? { ...first, variant };
  }

  get fileName(): string {
    return `${this.lab.info.id}.${EXTENSIONS[this.language]}`;
  }

  /** What to call the student's work. */
  get noun(): string {
    return this.isIncident ? 'transcript' : 'code';
  }

  async run(): Promise<void> {
    if (this.isIncident) return this.check();
    const scenario = this.scenario.value;
    await this.runner.run(this.begin('output'), scenario, () => this.selectScenario(scenario));
  }

  async check(): Promise<void> {
    const { id, revision, scenarios } = this.lab.info;
    const attempt = this.begin('checks');
    const report = await this.runner.check(
      attempt,
      id,
      scenarios.map((scenario) => scenario.id),
      ({ checks }) => this.selectScenario(checks.find((check) => !check.passed)?.scenario ?? this.scenario.value),
    );
    if (!report) {
      const reached = this.runner.unfinished.value?.scenario;
      if (reached) this.selectScenario(reached);
      return;
    }
    const result = { score: report.score, maxScore: report.maxScore };
    if (this.saved) writePractice(this.saved.key, { ...result, labRevision: revision });
    void this.saved?.keep(attempt.source, 'check', result);
  }

  selectScenario(id: string): void {
    batch(() => {
      this.scenario.value = id;
      this.selectedCheck.value = null;
      this.pointAt(this.outcome.value?.run?.fault?.line);
    });
  }

  moveCursor(position: number): void {
    const run = this.outcome.value?.run;
    if (!run) return;
    this.moved.value = { run, position };
    this.pointAt(run.events[position]?.origin?.line);
  }

  /** Shows a scenario as the latest Check ran it. */
  showChecked(scenario: string): void {
    if (this.runner.isBusy.value) return;
    this.runner.showChecked();
    this.selectScenario(scenario);
  }

  /** Shows the run that a check judged, at its evidence. */
  selectCheck(check: CheckResult): void {
    batch(() => {
      this.showChecked(check.scenario);
      this.selectedCheck.value = check;
      if (check.diff) this.traceTab.value = 'diff';
      else if (this.traceTab.value === 'diff') this.traceTab.value = this.lab.info.views[0] ?? 'events';
      const { evidence } = check;
      if (!evidence) return;
      const events = this.outcome.value?.run?.events ?? [];
      const exact = positionOf(events, evidence.eventId);
      this.moveCursor(exact ?? positionAtTime(events, evidence.timePs));
      this.pointAt(evidence.origin?.line ?? (exact === undefined ? null : events[exact]?.origin?.line));
    });
  }

  pointAt(line: number | null | undefined): void {
    this.pointedLine.value = line ? { line } : null;
    if (line) this.showsGiven.value = false;
  }

  private begin(tab: 'checks' | 'output'): Attempt {
    const source = this.work.source.value;
    void this.saved?.keep(source, 'run');
    this.resultsTab.value = tab;
    this.selectedCheck.value = null;
    this.pointAt(null);
    return { source, reference: this.reference };
  }

  private findMarks(): LineMark[] {
    const outcome = this.outcome.value;
    const compiled = this.runner.compiled.value;
    const ran = (outcome ?? compiled)?.source;
    if (ran === undefined) return [];
    const now = this.work.source.value;
    const marks = compiled ? diagnosticMarks(compiled.diagnostics, this.fileName, compiled.source, now) : [];
    const add = (ranLine: number | null | undefined, type: LineMark['type']): void => {
      const line = ranLine ? movedLine(ran, now, ranLine) : null;
      if (line !== null) marks.push({ line, type });
    };
    const fault = outcome?.run?.fault;
    for (const line of new Set([fault?.line, ...(fault?.waits ?? []).map((wait) => wait.line)])) add(line, 'fault');
    add(this.pointedLine.value?.line, 'origin');
    return marks;
  }
}
