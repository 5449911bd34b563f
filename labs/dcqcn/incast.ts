/** The closed loop: sixteen NICs run the student's controller, and write to one receiver. */
import { MS, type Run, US } from 'linerate/lab';
import { PAPER_FEEDBACK } from '../../engine/congestion/dcqcn.ts';
import { GBPS } from '../../engine/core/time.ts';
import type { PriorityCounters } from '../../engine/fabric/priority-counters.ts';
import type { Switch } from '../../engine/fabric/switch.ts';
import type { SwitchPort } from '../../engine/fabric/switch-port.ts';
import type { Host } from '../../engine/scenario/cluster.ts';
import { readyAtPs } from '../../engine/scenario/connect.ts';
import { Flow } from '../../engine/scenario/flows.ts';
import { PFC_100G, ROCE_PRIORITY, VIA_LOSSLESS } from '../../engine/scenario/lossless.ts';
import { pacersOf } from '../../engine/scenario/pacers.ts';
import { adjusted } from '../../engine/scenario/presets.ts';
import { star } from '../../engine/scenario/topologies.ts';
import { StudentControl } from '../../grader/fixtures/student-control.ts';
import type { Settings } from './given.d.ts';

export const SENDERS = 16;
export const LINE_RATE_BPS = 40 * GBPS;
const SETTLING_PS = 6 * MS;
const JUDGED_PS = 4 * MS;
const SAMPLE_PS = 10 * US;
const ENDLESS_BYTES = 1e9;

const ECN = { minBytes: 20_000, maxBytes: 400_000, maxProbability: 0.2, at: 'enqueue' } as const;
const SETTINGS: Settings = {
  gain: 1 / 32,
  alphaPeriodNs: 110_000,
  increasePeriodNs: 55_000,
  increaseBytes: 10_000_000,
  recoverySteps: 5,
  additiveBps: 30e6,
  hyperBps: 200e6,
  minRateBps: 1.25 * GBPS,
};

/** What happened once the senders had had time to settle. */
export interface Settled {
  pauses: number;
  /** Of each sender's frames. */
  ratesBps: number[];
  throughputBps: number;
  meanQueueBytes: number;
}

/** `settled` is null if the run was cut short. */
export interface Incast {
  settled: Settled | null;
}

export function incast(run: Run): Incast {
  const { sim } = run;
  const { control } = new StudentControl(run, { place: 'the NICs', settings: { ...SETTINGS } });
  const hardware = adjusted(PFC_100G, {
    link: { rateBps: LINE_RATE_BPS, mtuBytes: 4200 },
    switch: { ecn: { ...ECN, priorities: [ROCE_PRIORITY] } },
    nic: { congestion: { control, feedback: PAPER_FEEDBACK } },
    // Connecting takes no time, so that the plots start with the traffic.
    verbs: { commandPs: 0, pinPagePs: 0 },
  });
  const names = Array.from({ length: SENDERS }, (_, index) => `sender${index}`);
  const cluster = star(sim, hardware, [...names, 'receiver']);
  const senders = names.map((name) => cluster.host(name));
  const flows = senders.map((host) => new Flow(host, cluster.host('receiver'), ENDLESS_BYTES, { via: VIA_LOSSLESS }));
  const startPs = readyAtPs(cluster.hosts);
  const random = sim.random('starts');
  for (const flow of flows) flow.start(startPs + random.between(0, 40) * US);

  const { port, queues } = (cluster.switches[0] as Switch).switchPorts[SENDERS] as SwitchPort;
  const queue = queues[ROCE_PRIORITY] as PriorityCounters;
  const sentBytes = ({ nic }: Host): number => nic.port.counters.sentBytes;
  const pauses = (): number =>
    senders.reduce((sum, { nic }) => sum + (nic.port.priorities[ROCE_PRIORITY]?.pausesReceived ?? 0), 0);
  const world: Incast = { settled: null };
  sim.at(startPs + SETTLING_PS, () => {
    const before = { pauses: pauses(), sent: senders.map(sentBytes), delivered: port.counters.sentBytes };
    const rateOf = (bytes: number): number => (bytes * 8e12) / JUDGED_PS;
    let queuedBytes = 0;
    for (let afterPs = 0; afterPs < JUDGED_PS; afterPs += SAMPLE_PS) {
      sim.at(sim.nowPs + afterPs, () => {
        queuedBytes += queue.bytes;
      });
    }
    sim.at(sim.nowPs + JUDGED_PS, () => {
      world.settled = {
        pauses: pauses() - before.pauses,
        ratesBps: senders.map((host, index) => rateOf(sentBytes(host) - (before.sent[index] as number))),
        throughputBps: rateOf(port.counters.sentBytes - before.delivered),
        meanQueueBytes: (queuedBytes * SAMPLE_PS) / JUDGED_PS,
      };
      sim.halt();
    });
  });

  const rates = senders.map((host) => [host.name, (): number => pacersOf(host)[0]?.rateBps ?? 0]);
  const levels = { 'fair share': LINE_RATE_BPS / SENDERS };
  run.plot({
    title: 'The rates that you set',
    unit: 'rate',
    everyPs: SAMPLE_PS,
    lines: Object.fromEntries(rates),
    levels,
  });
  run.plot({
    title: 'Queue for the receiver',
    unit: 'bytes',
    everyPs: SAMPLE_PS,
    lines: { queue: () => queue.bytes },
    levels: { Kmax: ECN.maxBytes },
  });
  run.plot({
    title: 'Throughput',
    unit: 'rate',
    everyPs: 10 * SAMPLE_PS,
    lines: { receiver: () => port.counters.sentBytes },
    ofByteCounters: true,
  });
  run.plot({ title: 'Pause frames so far', unit: 'count', everyPs: SAMPLE_PS, lines: { 'all senders': pauses } });
  return world;
}
