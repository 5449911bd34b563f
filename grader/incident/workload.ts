import { type Process, spawn } from '../../engine/core/process.ts';
import { Random } from '../../engine/core/random.ts';
import type { Simulation } from '../../engine/core/simulation.ts';
import { LAST_TIME_PS } from '../../engine/core/time.ts';
import { WORK_COMPLETED } from '../../engine/verbs/events.ts';
import { Tap } from '../../engine/wire/capture/tap.ts';
import { captureOf } from '../capture.ts';
import type { Execution, Order } from '../execute.ts';
import type { Watch } from '../lab.ts';
import { Observer } from '../observer.ts';
import type { OutputLine } from '../report.ts';
import type { Aftermath } from './incident.ts';
import type { Replayed } from './replay.ts';

type Stage = Pick<Aftermath, 'random' | 'start' | 'print'>;

interface Prelude extends Omit<Replayed, 'changes'> {
  /** The engine's account of the run names the fault, so it is withheld until the student has named it. */
  revealed: boolean;
}

/** Runs what `begin` starts. The times that it reports count from then, not from the start of the transcript. */
export function runWorkload(
  sim: Simulation,
  order: Order,
  prelude: Prelude,
  begin: (stage: Stage) => Watch[],
): Execution {
  const { scenario, seed, budget, record, captureBytes } = order;
  const { notes, fault, revealed } = prelude;
  const [startPs, startEvents] = [sim.nowPs, sim.eventCount];
  const shifted = <T extends { timePs: number }>(item: T): T => ({ ...item, timePs: item.timePs - startPs });
  const observer = new Observer(sim.trace, [], { ...order, record: record && revealed });
  const tap = captureBytes ? new Tap(sim.trace, { maxBytes: captureBytes }) : null;
  const print = (stream: OutputLine['stream'], where: string, text: string): void =>
    observer.print({ timePs: sim.nowPs - startPs, where, stream, text, line: null });
  const hosts: string[] = [];
  const start = (places: string[], workload: Process): void => {
    hosts.push(...places);
    spawn(sim, haltingAfter(sim, workload));
  };

  for (const note of notes) print('note', 'sh', note);
  sim.trace.on(WORK_COMPLETED, (event) => {
    const isCause = event.fields.status !== 'SUCCESS' && event.fields.status !== 'WR_FLUSH_ERR';
    if (isCause && revealed) print('note', event.where, sim.trace.describe(event));
  });
  const random = (name: string): Random => new Random(`workload/${seed}/${name}`);
  const watches = fault ? [] : begin({ random, start, print: (where, text) => print('log', where, text) });
  sim.run({ untilPs: startPs + scenario.deadlinePs, maxEvents: startEvents + budget.events });
  sim.trace.release(LAST_TIME_PS);

  const judgeShifted =
    (watch: Watch): Watch['judge'] =>
    (reference) => {
      const verdict = watch.judge(reference);
      return { ...verdict, event: verdict.event && shifted(verdict.event) };
    };
  return {
    run: {
      id: scenario.id,
      title: scenario.title,
      hosts,
      ...observer.summary(startPs),
      fault,
      ...(tap && { capture: captureOf(tap) }),
    },
    watches: watches.map((watch) => ({ ...watch, judge: judgeShifted(watch) })),
    usage: { steps: 0, calls: 0, events: sim.eventCount - startEvents },
    observer,
    sim,
  };
}

function* haltingAfter(sim: Simulation, workload: Process): Process {
  yield* workload;
  sim.halt();
}
