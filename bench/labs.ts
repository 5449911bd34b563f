/** How long Check takes on each lab's solution, less the page: one seed, in Node's threads, as the workbench asks. */
import { compileLab, readLabFile, referenceFor } from '../course/compile-lab.ts';
import { findLab, type LabFolder, labFolders } from '../course/lab-folders.ts';
import { withGrader, workerBundle } from '../course/node-grader.ts';
import { threadsOf } from '../course/thread-grader.ts';
import { Grader } from '../grader/grader.ts';
import { GraderTeam } from '../grader/grader-team.ts';
import { sourceExtension } from '../grader/lab-package.ts';
import { cpuSeconds, median } from './timing.ts';

/** As in components/workbench/runner.ts. */
const CAPTURE_BYTES = 32 * 2 ** 20;
const REPEATS = Number(process.env.LINERATE_REPEATS ?? 3);
/** On a busy machine the CPU time still means something, however long the wait. */
const WALL_CLOCK_MS = 600_000;

/** The CPU time includes the compiler's and the collector's threads, so on an idle machine it is the larger. */
interface Seconds {
  wall: number;
  cpu: number;
}

interface Timing {
  /** In new threads, which must load and optimise the interpreter and the lab. */
  first: Seconds;
  later: Seconds;
}

function summary(runs: Seconds[], of: (values: number[]) => number): Seconds {
  return { wall: of(runs.map(({ wall }) => wall)), cpu: of(runs.map(({ cpu }) => cpu)) };
}

async function timeCheck(folder: LabFolder, preparer: Grader): Promise<Timing> {
  const lab = await compileLab(folder, preparer);
  const source = readLabFile(lab, `solution.${sourceExtension(lab.info)}`);
  const reference = await referenceFor(lab, 1, preparer);
  // Threads that run the same WebAssembly share its optimised code.
  preparer.stop();
  const { file } = await workerBundle();
  const newGrader = (): Grader => new Grader(threadsOf(file), WALL_CLOCK_MS);
  const graders = [newGrader(), newGrader()] as const;
  const team = new GraderTeam(graders);
  const ids = lab.info.scenarios.map(({ id }) => id);
  const job = { labUrl: lab.labUrl, reference, captureBytes: CAPTURE_BYTES };
  const runs: Seconds[] = [];
  while (runs.length <= REPEATS) {
    // Each Check has a new text, as after an edit, so that no translation is reused.
    const edited = source + '\n'.repeat(runs.length);
    const [startMs, startCpu] = [performance.now(), cpuSeconds()];
    const { score, maxScore, runs: scenarios } = await team.check(lab.id, ids, { ...job, source: edited });
    // The workbench shows the first scenario's trace, which unpacks it.
    void scenarios[0]?.events;
    runs.push({ wall: (performance.now() - startMs) / 1000, cpu: cpuSeconds() - startCpu });
    if (score !== maxScore) throw new Error(`The solution of ${lab.id} gets ${score} of ${maxScore}.`);
  }
  for (const grader of graders) grader.stop();
  return { first: runs[0] as Seconds, later: summary(runs.slice(1), median) };
}

/** All of the book's labs, or those that LABS=dcqcn,pfc-switch names. */
export async function reportLabs(): Promise<void> {
  const timings: Timing[] = [];
  const text = ({ wall, cpu }: Seconds): string => `${wall.toFixed(2)} (CPU ${cpu.toFixed(2)})`;
  const show = (name: string, { first, later }: Timing): void =>
    console.log(`  ${name}: ${text(first)}, ${text(later)}`);
  console.log(`Seconds to check a solution: the first time, and the median of ${REPEATS} more.`);
  for (const folder of process.env.LABS?.split(',').map(findLab) ?? labFolders()) {
    const timing = await withGrader((preparer) => timeCheck(folder, preparer), WALL_CLOCK_MS);
    timings.push(timing);
    show(folder.id, timing);
  }
  const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  const meanOf = (key: keyof Timing): Seconds =>
    summary(
      timings.map((timing) => timing[key]),
      mean,
    );
  show('Mean', { first: meanOf('first'), later: meanOf('later') });
}
