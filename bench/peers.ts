/** Our rate beside those of htsim and ns-3 RDMA, whose runs take turns with ours. */
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { keepYoungHeapSmall } from '../cli/young-heap.ts';
import { formatCount } from '../engine/core/format.ts';
import { measure } from './measure.ts';
import { cpuSeconds, median, spread } from './timing.ts';
import { SPEED, speedScenario } from './workloads.ts';

const HTSIM_FLAGS = '-strat ecmp_host -paths 1 -mtu 1000 -q 20000 -linkspeed 100000';
const WORKLOADS = [
  { name: 'incast16', htsim: '-nodes 64 -topo onetor.topo -tm incast16.cm' },
  { name: 'fattree128', htsim: '-nodes 128 -tm fattree128.cm' },
];

/** Runs a program in a copy of a folder, since both peers write beside their inputs. */
function cpuSecondsOf(program: string, args: string, folder: string): number {
  const cwd = mkdtempSync(join(tmpdir(), 'linerate-bench-'));
  try {
    cpSync(join(SPEED, folder), cwd, { recursive: true });
    const script = ['-c', '"$@" >/dev/null && times', 'sh', resolve(program), ...args.split(' ')];
    const { status, stdout, stderr } = spawnSync('sh', script, { cwd, encoding: 'utf8' });
    if (status !== 0) throw new Error(`${program} failed: ${stderr}`);
    const ofChildren = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].slice(2);
    return ofChildren.reduce((sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds), 0);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** By name: what times one run of a peer, less its set-up. */
function peersFor({ name, htsim }: (typeof WORKLOADS)[number]): [string, () => number][] {
  const { HTSIM_BIN = '', NS3_RDMA_BIN = '' } = process.env;
  const htsimUntil = (endUs: number): number =>
    cpuSecondsOf(HTSIM_BIN, `${HTSIM_FLAGS} ${htsim} -end ${endUs}`, 'htsim');
  const ns3 = (kind: string): number => cpuSecondsOf(NS3_RDMA_BIN, 'config.txt', `${name}-${kind}`);
  const peers: [string, () => number][] = [];
  if (HTSIM_BIN) peers.push(['htsim, with PFC only', () => htsimUntil(100_000) - htsimUntil(1)]);
  if (NS3_RDMA_BIN) peers.push(['ns-3 RDMA', () => ns3('dcqcn') - ns3('setup')]);
  return peers;
}

export function comparePeers(repeats: number): void {
  keepYoungHeapSmall();
  for (const workload of WORKLOADS) {
    const scenario = speedScenario(`${workload.name}-dcqcn`);
    const { hops } = measure(scenario, cpuSeconds);
    measure(scenario, cpuSeconds);
    const peers = peersFor(workload);
    const timers = [(): number => measure(scenario, cpuSeconds).seconds, ...peers.map(([, time]) => time)];
    const rounds = Array.from({ length: repeats }, () => timers.map((time) => hops / time() / 1e6));
    const ratesOf = (column: number): number[] => rounds.map((round) => round[column] as number);
    console.log(`${workload.name}, DCQCN, ${formatCount(hops)} hops. Million hops per CPU-second:`);
    console.log(`  Line Rate: ${spread(ratesOf(0))}`);
    for (const [index, [name]] of peers.entries()) {
      const rates = ratesOf(index + 1);
      console.log(`  ${name}: ${spread(rates)}; ours is ${(median(ratesOf(0)) / median(rates)).toFixed(2)}× that`);
    }
  }
}

export function compareRecording(repeats: number): void {
  const scenario = speedScenario('fattree128-dcqcn');
  const time = (records: boolean): number => measure(scenario, cpuSeconds, records).seconds;
  time(true);
  // A run pays for the garbage of the one before, so each kind goes first once in a round.
  const ratios = Array.from({ length: repeats }, () => {
    const [recorded = 0, plain = 0, plainAgain = 0, recordedAgain = 0] = [true, false, false, true].map(time);
    return (recorded + recordedAgain) / (plain + plainAgain);
  });
  console.log(`The fat tree's time with every link recorded, over its time without: ${spread(ratios)}`);
}
