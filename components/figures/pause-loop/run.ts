import { type Samples, Series } from '../../../engine/core/series.ts';
import { Simulation } from '../../../engine/core/simulation.ts';
import { GBPS, NS, US } from '../../../engine/core/time.ts';
import type { Account } from '../../../engine/fabric/account.ts';
import type { Tester } from '../../../engine/fabric/tester.ts';
import { LOSSLESS_QOS, ROCE_PRIORITY } from '../../../engine/scenario/lossless.ts';
import { testBench } from '../../../engine/scenario/test-bench.ts';
import { PACKET_RECEIVED, PACKET_SENT } from '../../../engine/wire/events.ts';

export type Params = { xonBytes: number };
export type Span = [fromPs: number, toPs: number];

export interface Result {
  durationPs: number;
  cablePs: number;
  framePs: number;
  xoffBytes: number;
  xonBytes: number;
  topBytes: number;
  /** When each data frame begins to leave the sender. */
  sentPs: number[];
  pfc: { sentPs: number; isPause: boolean }[];
  held: Samples;
  /** When each link is carrying data. */
  input: Span[];
  output: Span[];
  overshootBytes: number;
  /** Over whole cycles, from the first pause to the last. */
  busyFraction: number;
}

const FRAME_BYTES = 2048;
const XOFF_BYTES = 40 * 1024;
const HEADROOM_BYTES = 32 * 1024;
const DURATION_PS = 40 * US;
// Neither end has a delay of its own, so that all of the loop is in the picture.
const PORTS = [
  { name: 'sender', responsePs: 0, link: { rateBps: 100 * GBPS, delayPs: US, mtuBytes: 9000 } },
  { name: 'receiver', responsePs: 0, link: { rateBps: 50 * GBPS, delayPs: 0, mtuBytes: 9000 } },
];

function extend(spans: Span[], fromPs: number, toPs: number): void {
  const last = spans.at(-1);
  if (last?.[1] === fromPs) last[1] = toPs;
  else spans.push([fromPs, toPs]);
}

function coveredFraction(spans: Span[], [fromPs, toPs]: Span): number {
  const overlaps = spans.map(([start, end]) => Math.max(0, Math.min(end, toPs) - Math.max(start, fromPs)));
  return overlaps.reduce((sum, ps) => sum + ps, 0) / (toPs - fromPs);
}

export function run({ xonBytes }: Params, seed: number): Result {
  const sim = new Simulation(seed);
  const threshold = { staticBytes: XOFF_BYTES };
  const lossless = {
    reservedBytes: 0,
    threshold,
    headroomBytes: HEADROOM_BYTES,
    resumeGapBytes: XOFF_BYTES - xonBytes,
  };
  const buffer = { sharedBytes: XOFF_BYTES, lossy: threshold, lossless };
  const { hub, testers } = testBench(sim, { latencyPs: 0, queueBytes: 0, qos: LOSSLESS_QOS, buffer }, PORTS);
  const [sender, receiver] = testers as [Tester, Tester];
  const account = hub.switchPorts[0]?.accounts[ROCE_PRIORITY] as Account;
  const [framePs = 0, outPs = 0] = testers.map(({ port }) => port.frameTimePs(FRAME_BYTES, 8e12 / port.link.rateBps));

  const seen: Pick<Result, 'sentPs' | 'pfc' | 'input' | 'output'> = { sentPs: [], pfc: [], input: [], output: [] };
  sim.trace.on(PACKET_SENT, ({ timePs, fields }) => {
    if (fields.packet === 'pause') {
      seen.pfc.push({ sentPs: timePs, isPause: fields.name.includes('pause') });
    } else {
      seen.sentPs.push(timePs);
      extend(seen.input, timePs, timePs + framePs);
    }
  });
  sim.trace.on(
    PACKET_RECEIVED,
    ({ timePs, where }) => where === 'receiver' && extend(seen.output, timePs - outPs, timePs),
  );
  const held = new Series();
  sim.every(100 * NS, (timePs) => held.add(timePs, account.bytes + account.headroomBytes));
  sender.send({ to: receiver, priority: ROCE_PRIORITY, frameBytes: FRAME_BYTES });
  sim.run({ untilPs: DURATION_PS + outPs });

  const pausesPs = seen.pfc
    .filter(({ isPause, sentPs }) => isPause && sentPs < DURATION_PS)
    .map(({ sentPs }) => sentPs);
  return {
    ...seen,
    durationPs: DURATION_PS,
    cablePs: sender.port.link.delayPs,
    framePs,
    xoffBytes: XOFF_BYTES,
    xonBytes,
    topBytes: XOFF_BYTES + HEADROOM_BYTES,
    held: held.samples(),
    overshootBytes: account.peakHeadroomBytes,
    busyFraction: coveredFraction(seen.output, [pausesPs[0] as number, pausesPs.at(-1) as number]),
  };
}
