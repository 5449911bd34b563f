/** Whatever is done to a switch in the middle of a flow, its fast path does what its rules do. */
import { expect, test } from 'vitest';
import { Simulation } from '../../engine/core/simulation.ts';
import { GBPS, US } from '../../engine/core/time.ts';
import { Classifier } from '../../engine/fabric/priorities.ts';
import { Cluster } from '../../engine/scenario/cluster.ts';
import { ROCE_100G } from '../../engine/scenario/presets.ts';
import { ScenarioRun } from '../../engine/scenario/run-scenario.ts';
import { testBench } from '../../engine/scenario/test-bench.ts';
import { readScenario } from '../../formats/read-scenario.ts';
import { outcomeOf } from './random-scenario.ts';

const LOSSLESS = 3;
const long = (from, to) => ({ from, to, start: '0ns', size: 600_000, priority: LOSSLESS });
const LONG_FLOWS = [long(0, 3), long(1, 4), long(2, 4), long(5, 0)];

function runOf(flows) {
  const scenario = {
    format: 1,
    topology: { shape: 'leaf-spine', leaves: 2, spines: 2, hostsPerLeaf: 3 },
    pfc: true,
    ecn: { kmin: '20KB', kmax: '200KB', pmax: 0.1 },
    nic: { timeout: '100us' },
    congestion: 'dcqcn',
    flows,
    stop: '2ms',
  };
  return new ScenarioRun(readScenario(JSON.stringify(scenario), 'test').scenario, 1);
}

const everyPort = (change) => (hub) => {
  for (const port of hub.switchPorts) change(port);
};
const uplinks = ({ ports }) => ports.filter(({ peer }) => peer.name.startsWith('spine')).map(({ index }) => index);
const tight = { reservedBytes: 0, threshold: { staticBytes: 3000 }, headroomBytes: 90_000, resumeGapBytes: 0 };

/** Each is done to both leaves. */
const CHANGES = {
  route: (hub, hosts) => {
    const far = hosts.filter(({ nic }) => nic.port.peer !== hub);
    for (const { nic } of far) hub.forwarding.setRoute(nic.id, uplinks(hub).slice(1));
  },
  'lack of routes': (hub) => hub.forwarding.clear(),
  balancer: (hub) => hub.forwarding.setBalancer({ choose: (_, ports) => ports[0] }),
  classifier: (hub) => {
    hub.classifier = new Classifier({ trust: 'pcp' });
  },
  'fault in the switch': (hub) => hub.impair({ lossPerMillion: 50_000 }),
  'fault on a link': everyPort(({ port }) => port.impair({ lossPerMillion: 50_000 })),
  rate: (hub) => {
    for (const index of uplinks(hub)) hub.ports[index].setRate(25 * GBPS);
  },
  MTU: everyPort(({ port }) => {
    port.mtuBytes = 500;
  }),
  'broken link': (hub) => hub.ports[uplinks(hub)[0]].fail(),
  profile: everyPort((port) => port.setProfile(LOSSLESS, tight)),
  'smaller pool': ({ buffer }) => {
    buffer.sharedBytes = 4000;
  },
  'rule for admission': ({ buffer }) => {
    buffer.admission = { place: () => 'headroom' };
  },
  'ECN setting': everyPort((port) => port.setEcn({ minBytes: 0, maxBytes: 1000, maxProbability: 1, at: 'enqueue' })),
  marker: everyPort((port) => {
    port.marker = { marks: () => true };
  }),
};

function play(flows, change, followsPackets) {
  const run = runOf(flows);
  const { switches, hosts } = run.cluster;
  if (followsPackets) run.sim.trace.listen(() => {});
  run.sim.at(20 * US, () => {
    for (const hub of switches.filter(({ name }) => name.startsWith('leaf'))) change(hub, hosts);
  });
  run.finish();
  return outcomeOf(run);
}

const UNCHANGED = play(LONG_FLOWS, () => {}, true);

test.each(Object.keys(CHANGES))('a new %s takes effect at once', (name) => {
  const expected = play(LONG_FLOWS, CHANGES[name], true);
  expect(expected).not.toEqual(UNCHANGED);
  expect(play(LONG_FLOWS, CHANGES[name], false)).toEqual(expected);
});

test('a packet that is unfolded to be traced as it leaves its queue stays whole', () => {
  const outcomeWith = (isAlwaysFollowed) => {
    const run = runOf([0, 1, 2].flatMap((from) => [long(from, 3), long(from, 4)]).concat(long(5, 3)));
    const { sim, cluster } = run;
    const ecn = { minBytes: 1000, maxBytes: 2000, maxProbability: 1, at: 'dequeue' };
    for (const hub of cluster.switches) everyPort((port) => port.setEcn(ecn))(hub);
    if (isAlwaysFollowed) sim.trace.listen(() => {});
    for (let fromPs = 3 * US; fromPs < 60 * US; fromPs += 3 * US) {
      sim.at(fromPs, () =>
        sim.at(
          fromPs + US / 2,
          sim.trace.watch(() => {}),
        ),
      );
    }
    run.finish();
    expect(cluster.network.pool.stencils.filter((stencil) => stencil?.folded)).toEqual([]);
    return outcomeOf(run);
  };
  expect(outcomeWith(false)).toEqual(outcomeWith(true));
});

test.each([
  ['gives a packet its priority', { queueBytes: 1e6 }, [1, 0]],
  ['drops what its limit does not clearly allow', { buffer: { sharedBytes: Infinity, lossy: { alpha: 0 } } }, [0, 0]],
])('an idle switch %s, followed or not', (_, spec, expected) => {
  for (const followsPackets of [true, false]) {
    const sim = new Simulation(1);
    const ports = ['a', 'b'].map((name) => ({ name, link: ROCE_100G.link, responsePs: 0 }));
    const [from, to] = testBench(sim, { latencyPs: 0, ...spec }, ports).testers;
    if (followsPackets) sim.trace.listen(() => {});
    from.send({ to, priority: LOSSLESS, frameBytes: 1000, frames: 1 });
    sim.run({ untilPs: 100 * US });
    expect([0, LOSSLESS].map((priority) => to.port.priorities[priority].receivedPackets)).toEqual(expected);
  }
});

test('many short messages take turns with a few places, and each is sent its own way', () => {
  const flows = Array.from({ length: 400 }, (_, at) => {
    return { ...long(at % 6, (at + 1 + (at % 5)) % 6), start: `${at * 2}us`, size: 30_000 };
  });
  const run = runOf(flows);
  run.finish();
  expect(outcomeOf(run).result).toEqual(play(flows, () => {}, true).result);
  expect(run.cluster.network.pool.stencils.length).toBeGreaterThan(20);
  expect(run.cluster.network.pool.stencils.length).toBeLessThan(200);
});

test("only a simulation's first network has the fast path, and a second leaves it alone", () => {
  const run = runOf(LONG_FLOWS);
  const second = new Cluster(run.sim, ROCE_100G);
  const [a, b] = ['a', 'b'].map((name) => second.addSwitch(name));
  const port = second.network.connect(a, b, ROCE_100G.link);
  run.finish();
  expect([port.id >= 0, run.cluster.switches[0].ports[0].id >= 0]).toEqual([true, false]);
  expect(outcomeOf(run).ports).toEqual(UNCHANGED.ports);
});
