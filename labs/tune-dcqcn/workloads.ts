/** Three kinds of traffic, and what is measured of each. */
import { MS, type Run, US } from 'linerate/lab';
import type { Port } from '../../engine/fabric/port.ts';
import type { PriorityCounters } from '../../engine/fabric/priority-counters.ts';
import type { Host } from '../../engine/scenario/cluster.ts';
import { type Layout, leafSpineLayout, starLayout } from '../../engine/scenario/layouts.ts';
import { ROCE_PRIORITY, VIA_LOSSLESS } from '../../engine/scenario/lossless.ts';
import { pacersOf } from '../../engine/scenario/pacers.ts';
import { ScenarioRun } from '../../engine/scenario/run-scenario.ts';
import type { ScenarioFlow, Tasks } from '../../engine/scenario/scenario.ts';
import { trainingStep } from '../../engine/scenario/training.ts';
import type { Setting } from './given.d.ts';
import { watchRecovery } from './recovery.ts';
import { equipped } from './setting.ts';

const TAMING_PS = 3 * MS;
/** Repeats side by side average out the luck of the marks. One longer run would dilute the first, deepest cuts. */
const TRIOS = 4;
const VISITS_US = [200, 3400, 6600];
const PAIR_PS = 10 * MS;
const INCAST_PS = 10 * MS;
const TRAINING_LIMIT_PS = 24 * MS;
const SAMPLE_PS = 10 * US;
const ENDLESS_BYTES = 1e9;
const MB = 1e6;
const trafficClass = VIA_LOSSLESS.traffic_class as number;

type Stage = Pick<Run, 'sim' | 'plot'>;

/** Each is read after the run, and is null if there was nothing to measure. */
export type Gauges<Name extends string> = Record<Name, () => number | null>;

/** What else the student should know of the run, as sentences. */
export interface Remarks {
  remark?(): string;
}

function build({ sim }: Stage, setting: Setting, { nodes, links }: Layout, tasks: Tasks, stopPs: number): ScenarioRun {
  const equipment = equipped(setting);
  const cables = links.map((ends) => ({ ...ends, link: equipment.hardware.link }));
  sim.at(stopPs, () => sim.halt());
  return new ScenarioRun({ ...equipment, ...tasks, nodes, links: cables, stopPs }, sim);
}

/** Plots the longest queue anywhere, and gives its mean from `fromPs` until the traffic ends. */
function watchQueue(run: Stage, { cluster, tasks }: ScenarioRun, setting: Setting, fromPs: number): () => number {
  const queues = cluster.switches.flatMap(({ switchPorts }) => switchPorts.map((port) => port.queues[ROCE_PRIORITY]));
  const longest = (): number => queues.reduce((most, queue) => Math.max(most, queue?.bytes ?? 0), 0);
  let [sum, samples] = [0, 0];
  const sample = (): void => {
    if (tasks.endedPs !== null) {
      run.sim.halt();
      return;
    }
    sum += longest();
    samples++;
    run.sim.at(run.sim.nowPs + SAMPLE_PS, sample);
  };
  run.sim.at(fromPs, sample);
  const levels = { Kmin: setting.minBytes, Kmax: setting.maxBytes };
  run.plot({ title: 'Longest queue', unit: 'bytes', everyPs: SAMPLE_PS, lines: { queue: longest }, levels });
  return () => sum / samples;
}

/** Of each host's slowest queue pair. One that only receives stays at line rate, with alpha at 1. */
function plotControllers(run: Stage, hosts: readonly Host[]): void {
  const linesOf = (read: (host: Host) => number): Record<string, () => number> =>
    Object.fromEntries(hosts.map((host) => [host.name, (): number => read(host)]));
  const rate = (host: Host): number => Math.min(host.nic.port.link.rateBps, ...pacersOf(host).map((p) => p.rateBps));
  const alpha = (host: Host): number => Math.min(1, ...pacersOf(host).map(({ controller }) => controller.alpha ?? 1));
  run.plot({ title: 'Rate limits', unit: 'rate', everyPs: SAMPLE_PS, lines: linesOf(rate) });
  run.plot({ title: 'Alpha', unit: 'percent', everyPs: SAMPLE_PS, lines: linesOf(alpha) });
}

function watchThroughput(run: Stage, port: Port, durationPs: number): () => number {
  const lines = { receiver: (): number => port.counters.sentBytes };
  run.plot({ title: 'Throughput', unit: 'rate', everyPs: 5 * SAMPLE_PS, lines, ofByteCounters: true });
  return () => (port.counters.sentBytes * 8e12) / durationPs;
}

/** h0 sends without end. h1 joins it three times, and h2 receives. Other trios do the same, and the first is plotted. */
export function pair(run: Stage, setting: Setting): Gauges<'throughputBps' | 'visitorBps' | 'queueBytes'> & Remarks {
  const random = run.sim.random('pair');
  const firsts = Array.from({ length: TRIOS }, (_, trio) => 3 * trio);
  const flows = firsts.flatMap((first): ScenarioFlow[] => [
    { src: first, dst: first + 2, bytes: ENDLESS_BYTES, startPs: 0, trafficClass },
    ...VISITS_US.map((atUs) => ({
      src: first + 1,
      dst: first + 2,
      bytes: 10 * MB,
      startPs: (atUs + random.between(0, 200)) * US,
      trafficClass,
      connection: `visitor ${first}`,
    })),
  ]);
  const built = build(run, setting, starLayout({ hosts: 3 * TRIOS }), { flows }, PAIR_PS);
  const { hosts, switches } = built.cluster;
  const ports = firsts.map((first) => (hosts[first + 2] as Host).nic.port.far);
  const queues = ports.map(({ index }) => switches[0]?.switchPorts[index]?.queues[ROCE_PRIORITY] as PriorityCounters);
  watchThroughput(run, ports[0] as Port, PAIR_PS);
  const lines = { queue: (): number => (queues[0] as PriorityCounters).bytes };
  const levels = { Kmin: setting.minBytes, Kmax: setting.maxBytes };
  run.plot({ title: 'Queue', unit: 'bytes', everyPs: SAMPLE_PS, lines, levels });
  plotControllers(run, hosts.slice(0, 2));
  const lengths: number[] = [];
  const sample = (): void => {
    lengths.push(...queues.map(({ bytes }) => bytes));
    run.sim.at(run.sim.nowPs + SAMPLE_PS, sample);
  };
  run.sim.at(0, sample);
  const visitorBpsOf = (trio: number): number => {
    const from = trio * (1 + VISITS_US.length) + 1;
    let [bytes, busyPs, lastEndPs] = [0, 0, 0];
    for (const { startedPs, endedPs, acknowledgedBytes } of built.tasks.flows.slice(from, from + VISITS_US.length)) {
      const endPs = endedPs ?? PAIR_PS;
      bytes += acknowledgedBytes;
      busyPs += endPs - Math.max(lastEndPs, startedPs ?? endPs);
      lastEndPs = endPs;
    }
    return (bytes * 8e12) / busyPs;
  };
  const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  return {
    throughputBps: () => mean(ports.map(({ counters }) => (counters.sentBytes * 8e12) / PAIR_PS)),
    visitorBps: () => mean(firsts.map((_, trio) => visitorBpsOf(trio))),
    queueBytes: () => mean(lengths),
    remark: watchRecovery(run.sim, hosts[0] as Host),
  };
}

/** Sixty-four senders start within 50 µs of each other, and go on. */
export function incast(
  run: Stage,
  setting: Setting,
): Gauges<'throughputBps' | 'pausedPs' | 'latePausedPs' | 'queueBytes'> {
  const random = run.sim.random('incast');
  const senders = 64;
  const flows = Array.from({ length: senders }, (_, src) => ({
    src,
    dst: senders,
    bytes: ENDLESS_BYTES,
    startPs: random.between(0, 50) * US,
    trafficClass,
  }));
  const built = build(run, setting, starLayout({ hosts: senders + 1 }), { flows }, INCAST_PS);
  const { hosts } = built.cluster;
  const throughputBps = watchThroughput(run, (hosts[senders] as Host).nic.port.far, INCAST_PS);
  const queueBytes = watchQueue(run, built, setting, INCAST_PS / 2);
  const ports = hosts.slice(0, senders).map(({ nic }) => nic.port);
  const pausedNow = (): number => ports.filter((port) => port.isPaused(ROCE_PRIORITY)).length;
  run.plot({ title: 'Senders paused', unit: 'count', everyPs: SAMPLE_PS, lines: { paused: pausedNow } });
  plotControllers(run, hosts.slice(0, 4));
  const pausedPsOf = (port: Port): number =>
    (port.priorities[ROCE_PRIORITY]?.pausedPs ?? 0) +
    (port.isPaused(ROCE_PRIORITY) ? (port.pfc?.pausedForPs(ROCE_PRIORITY) ?? 0) : 0);
  const pausedPs = (): number => ports.reduce((sum, port) => sum + pausedPsOf(port), 0) / senders;
  let earlyPausedPs = 0;
  run.sim.at(TAMING_PS, () => {
    earlyPausedPs = pausedPs();
  });
  return { throughputBps, queueBytes, pausedPs, latePausedPs: () => pausedPs() - earlyPausedPs };
}

/** Eight GPUs on two leaves that one spine joins. Every group of experts, and the ring, crosses it. */
export function training(run: Stage, setting: Setting): Gauges<'stepPs' | 'queueBytes'> {
  const steps = 3;
  const tasks = trainingStep({
    forwardPs: 200 * US,
    backwardPs: 400 * US,
    blocks: 2,
    steps,
    data: { ways: 8, bytes: 4 * MB },
    experts: { ways: 4, bytes: 1.2 * MB },
    placement: [0, 1, 4, 5, 6, 7, 2, 3],
    stragglers: { seed: run.sim.seed, jitterFraction: 0.1 },
  });
  const layout = leafSpineLayout({ leaves: 2, spines: 1, hostsPerLeaf: 4 });
  const built = build(run, setting, layout, tasks, TRAINING_LIMIT_PS);
  const uplink = built.links.at(-1) as Port;
  const lines = { uplink: (): number => uplink.counters.sentBytes };
  run.plot({ title: 'Throughput', unit: 'rate', everyPs: 5 * SAMPLE_PS, lines, ofByteCounters: true });
  const queueBytes = watchQueue(run, built, setting, 0);
  plotControllers(run, built.cluster.hosts.slice(0, 4));
  return { queueBytes, stepPs: () => built.tasks.endedPs && built.tasks.endedPs / steps };
}
