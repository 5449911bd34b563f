import { render } from 'preact';
import { compileForLab } from '../../grader/c-lab.ts';
import { teamOf } from '../../grader/grader-team.ts';
import { classVariant, normalStudentId } from '../../grader/incident/class-variant.ts';
import { variantOf } from '../../grader/incident/variant.ts';
import { type LabPackage, type Language, sourceLanguage } from '../../grader/lab-package.ts';
import { pageCompiler } from '../c-compiler/page-compiler.ts';
import { reportLoadFailure } from '../offline/load-failed.ts';
import { Bench, type BenchParts, starterOf } from './bench.ts';
import { handoutSteps, type Step } from './handout-steps.ts';
import { transcriptFor } from './IncidentTerminal.tsx';
import { savedLast } from './languages.ts';
import { type LabCompiler, Runner } from './runner.ts';
import { StudentGate } from './StudentGate.tsx';
import { onShortcut } from './shortcuts.ts';
import { startWorker } from './start-worker.ts';
import { readPlace, updatePlace } from './storage/place.ts';
import { SavedWork } from './storage/saved-work.ts';
import { ScratchWork } from './storage/scratch-work.ts';
import { readStudent, updateStudent } from './storage/student.ts';
import { Workbench } from './Workbench.tsx';

export interface MountOptions {
  course: string;
  isClass: boolean;
  lab: LabPackage;
  /** The absolute URL of the compiled lab. */
  labUrl: string;
  /** In a lab that has C, the address of the list of the compiler's files. */
  compilerList: string | undefined;
  handout: Element;
  /** Where the keyboard shortcuts apply. */
  keys: HTMLElement;
  /** Called as a Run or Check of the reader's own work starts or ends. */
  onActivity(): void;
}

function guardWork(work: SavedWork): void {
  document.addEventListener('visibilitychange', () => void (document.hidden ? work.save() : work.refresh()));
  window.addEventListener('beforeunload', (event) => {
    if (work.atRisk) event.preventDefault();
  });
}

/** What a lab's box shows for as long as the page lives: the reader's work, the question before it, or a run file. */
export class Mount {
  private readonly parent: HTMLElement;
  private readonly options: MountOptions;
  private readonly steps: Step[];
  private readonly team = teamOf(startWorker, navigator.hardwareConcurrency);
  /** One for each of the lab's languages. */
  private own: Bench[] | undefined;
  private chosen: Bench | undefined;
  private shown: Bench | undefined;
  private shownCount = 0;

  constructor(parent: HTMLElement, options: MountOptions) {
    this.parent = parent;
    this.options = options;
    this.steps = handoutSteps(options.handout);
    options.keys.addEventListener('keydown', (key) => this.shown && onShortcut(key, this.shown), { capture: true });
  }

  /** Opens the saved work, once a class's incident knows whose it is. Runs nothing. */
  async showOwnWork(studentId = readStudent(this.options.course).id): Promise<void> {
    const { course, isClass, lab } = this.options;
    const isPersonal = isClass && lab.info.kind === 'incident';
    if (this.own || !isPersonal || normalStudentId(studentId) !== '') {
      this.own ??= await this.openOwn(isPersonal ? studentId : undefined);
      this.chosen ??= this.firstChoice(this.own);
      this.show(this.chosen);
      return;
    }
    const accept = (id: string): void => {
      updateStudent(course, { id });
      render(null, this.parent);
      void this.showOwnWork(id);
    };
    this.stop();
    this.shown = undefined;
    render(<StudentGate onId={accept} />, this.parent);
  }

  /** Replays what `linerate regrade` saved. Rejects with a sentence if the file is no run of this lab. */
  async showRunFile(file: File): Promise<void> {
    const { course, lab } = this.options;
    const run = await (await import('./open-file.ts')).readRun(file, lab.info);
    const bench = new Bench({
      ...this.partsFor(run.language ?? sourceLanguage(lab.info)),
      course,
      lab: { ...lab, references: [run.reference] },
      work: new ScratchWork(run.source),
      review: { run, close: () => void this.showOwnWork() },
    });
    this.show(bench);
    void bench.check();
  }

  stop(): void {
    this.shown?.runner.stop();
  }

  private partsFor(language: Language): Pick<BenchParts, 'language' | 'runner' | 'compiler'> {
    const {
      lab: { info, c },
      compilerList,
    } = this.options;
    if (language !== 'c' || !c || !compilerList) return { language, runner: this.newRunner() };
    const compiler = pageCompiler(compilerList);
    const runner = this.newRunner({
      compile: (source, stop) => compileForLab((request) => compiler.compile(request, stop), info.id, c, source),
      interrupt: () => compiler.interrupt(),
    });
    return { language, runner, compiler };
  }

  private newRunner(compiler?: LabCompiler): Runner {
    const runner = new Runner(this.team, this.options.labUrl, compiler);
    runner.unfinished.subscribe((unfinished) => unfinished?.reason === 'failed' && reportLoadFailure());
    return runner;
  }

  private show(bench: Bench): void {
    this.stop();
    this.shown = bench;
    bench.compiler?.prepare();
    render(<Workbench key={++this.shownCount} bench={bench} steps={this.steps} />, this.parent);
  }

  /** The language last chosen here, or else that of the work which came from elsewhere. */
  private firstChoice(benches: Bench[]): Bench {
    const { language } = readPlace(this.options.course, this.options.lab.info.id);
    const remembered = benches.find((bench) => bench.language === language);
    return remembered ?? savedLast(benches, ({ saved }) => saved?.savedAtMs.value) ?? (benches[0] as Bench);
  }

  /** Saves no work: marking takes the language that was saved last. */
  private choose(language: Language): void {
    const { course, lab, onActivity } = this.options;
    const bench = this.own?.find((each) => each.language === language);
    if (!bench || bench === this.chosen) return;
    updatePlace(course, lab.info.id, { language });
    this.chosen = bench;
    this.show(bench);
    this.parent.querySelector<HTMLElement>('.lr-languages [aria-pressed="true"]')?.focus();
    onActivity();
  }

  private async openOwn(studentId: string | undefined): Promise<Bench[]> {
    const { course, lab, onActivity } = this.options;
    const { id, revision, languages } = lab.info;
    const assigned = studentId === undefined ? undefined : { studentId, variant: classVariant(course, id, studentId) };
    const open = (language: Language): Promise<SavedWork> =>
      SavedWork.open({ course, lab: id, language }, starterOf(lab, language, assigned?.variant), revision);
    const works = await Promise.all(languages.map(open));
    const choice = works.length > 1 ? { works, choose: (language: Language) => this.choose(language) } : undefined;
    const benchFor = async (work: SavedWork): Promise<Bench> => {
      guardWork(work);
      const bench = new Bench({ ...this.partsFor(work.key.language as Language), course, lab, work, choice, assigned });
      if (assigned && variantOf(work.source.value) !== assigned.variant) {
        await work.replace(await transcriptFor(bench, assigned.variant), 'before-restore');
        updatePlace(course, id, { practice: null });
      }
      bench.runner.isBusy.subscribe(onActivity);
      return bench;
    };
    return Promise.all(works.map(benchFor));
  }
}
