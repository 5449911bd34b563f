import { Random } from '../../engine/core/random.ts';

/** A small scenario with any mixture of congestion, loss, pauses and faults, as the text of its file. */
export function randomScenario(seed: number): string {
  const random = new Random(`scenario/${seed}`);
  const { pick, between } = { pick: random.pick.bind(random), between: random.between.bind(random) };
  const congestion = pick([
    'none',
    'dcqcn',
    { algorithm: 'dcqcn', feedback: 'ack' },
    'vendor-dcqcn',
    { algorithm: 'vendor-dcqcn', feedback: 'ack', window: 'bdp', scaleWindow: true },
    { algorithm: 'vendor-dcqcn', window: '20KB' },
    'dctcp',
    'hpcc',
  ]);
  const isLossless = random.chance(2, 3);
  const flows = Array.from({ length: between(2, 8) }, () => {
    const from = between(0, 5);
    const to = random.chance(2, 3) && from !== 5 ? 5 : (from + between(1, 5)) % 6;
    const start = `${pick([0, 0, between(0, 30_000)])}ns`;
    return { from, to, start, size: between(1, 300_000), priority: pick([3, 3, 3, 1]), queuePairs: pick([1, 1, 2]) };
  });
  const faults = [
    { kind: 'link-down', a: 'leaf0', b: 'spine0', at: `${between(1, 40)}us`, duration: '20us' },
    ...(isLossless ? [{ kind: 'storm', host: 'h5', at: `${between(1, 40)}us`, duration: '30us' }] : []),
  ];
  return JSON.stringify({
    format: 1,
    topology: { shape: 'leaf-spine', leaves: 2, spines: 2, hostsPerLeaf: 3, uplink: { rate: pick(['100G', '40G']) } },
    link: { delay: pick(['1us', '100ns', '20us']), loss: pick([0, 0, 0, 0.002]), ...pick([{}, { tick: '1ns' }]) },
    switch: { latency: pick([0, '600ns']) },
    buffer: { shared: pick(['100KB', '400KB', '12MB']) },
    pfc: isLossless && pick([true, { xoff: '20KB' }, { reserved: 0 }]),
    ecn: { kmin: pick([0, '5KB']), kmax: '60KB', pmax: 0.3, at: pick(['enqueue', 'dequeue']) },
    watchdog: isLossless && pick([false, false, { detect: '10us', restore: '10us' }]),
    balancing: pick(['ecmp', 'ecmp', 'flowlet']),
    nic: {
      ackEvery: pick([1, 4, 16]),
      timeout: '500us',
      recovery: pick(['go-back-n', 'go-back-n', 'selective-repeat']),
    },
    congestion,
    flows,
    faults: faults.filter(() => random.chance(1, 4)),
    stop: '5ms',
  });
}

const TRAFFIC = ['sentPackets', 'sentBytes', 'receivedPackets', 'receivedBytes'];
const PORT = [...TRAFFIC, 'discards', 'oversize', 'crcErrors'];
const PAUSES = ['pausesSent', 'pausesReceived', 'pausesEnded', 'pausedPs', 'askedPs'];
const DISCARDS = ['ingressDiscards', 'egressDiscards', 'egressDiscardBytes'];
const PRIORITY = [...TRAFFIC, ...PAUSES, ...DISCARDS, 'bytes', 'peakQueueBytes', 'marked'];
const ACCOUNT = ['bytes', 'peakBytes', 'headroomBytes', 'peakHeadroomBytes'];

/** All that can be read of a run that has ended. */
export function outcomeOf(run) {
  const { network, hosts, switches } = run.cluster;
  const valuesOf = (object, names) => Object.fromEntries(names.map((name) => [name, object[name]]));
  const portOf = (port) => [valuesOf(port, PORT), port.priorities.map((counters) => valuesOf(counters, PRIORITY))];
  return {
    result: run.result(),
    clock: [run.sim.nowPs, run.sim.eventCount],
    inUse: network.pool.inUse,
    ports: network.nodes.flatMap(({ ports }) => ports.map(portOf)),
    buffers: switches.map(({ buffer, switchPorts }) => [
      buffer.usedBytes,
      switchPorts.map(({ accounts }) => accounts.map((account) => valuesOf(account, ACCOUNT))),
    ]),
    nics: hosts.map(({ nic }) => [nic.counters, { ...nic.congestionCounters }]),
  };
}
