/** Whatever a program does in the middle of a folded message has the effect that it has on whole packets. */
import { expect, test, vi } from 'vitest';
import { Simulation } from '../../engine/core/simulation.ts';
import { US } from '../../engine/core/time.ts';
import { connectPair, readyAtPs, registerBuffer } from '../../engine/scenario/connect.ts';
import { ROCE_100G } from '../../engine/scenario/presets.ts';
import { star } from '../../engine/scenario/topologies.ts';
import { QP_ATTR, QPS, SEND_FLAGS, WR } from '../../engine/verbs/constants.ts';
import { must } from '../../engine/verbs/refusal.ts';

const BYTES = 400_000;
const move = ({ qp }, state) => must(qp.modify({ qp_state: QPS[state] }, QP_ATTR.STATE));

const UPSETS = {
  nothing: () => {},
  'the source is deregistered': ({ from, source }) => must(from.host.device.deregMr(source)),
  'the target is deregistered': ({ to, target }) => must(to.host.device.deregMr(target)),
  'the sender drains': ({ from }) => move(from, 'SQD'),
  'the sender fails': ({ from }) => move(from, 'ERR'),
  'the receiver fails': ({ to }) => move(to, 'ERR'),
  'the sender is reset': ({ from }) => move(from, 'RESET'),
  'the receiver is destroyed': ({ to }) => must(to.host.device.destroyQp(to.qp)),
  'a packet is lost': ({ from }) => {
    let seen = 0;
    from.host.nic.port.loses = () => ++seen === 3;
  },
};

function play(operation, upset, followsPackets) {
  const sim = new Simulation(1);
  const { hosts, network } = star(sim, ROCE_100G, ['a', 'b']);
  const [from, to] = connectPair(hosts[0], hosts[1], { attributes: { timeout: 4 } });
  const [source, target] = [registerBuffer(from, BYTES, false), registerBuffer(to, BYTES, false)];
  const folded = vi.spyOn(network.pool, 'takeFolded');
  const story = [];
  if (!followsPackets) sim.trace.omitPackets();
  sim.trace.listen(({ kind, timePs, where, fields }) => {
    if (!/^packet\.(sent|forwarded|received)$/.test(kind)) story.push({ kind, timePs, where, fields });
  });
  const startPs = readyAtPs(hosts);
  sim.at(startPs, () => {
    const wr = { rdma: { remote_addr: target.addr, rkey: target.rkey } };
    const request = { wr_id: 1, sg_list: [source], opcode: WR[operation], send_flags: SEND_FLAGS.SIGNALED, wr };
    must(to.qp.postRecv([1, 2].map((wr_id) => ({ wr_id, sg_list: [target] }))));
    must(from.qp.postSend([request, request]));
  });
  sim.at(startPs + 15 * US, () => upset({ from, to, source, target }));
  sim.run();
  const counters = hosts.map(({ nic }) => [nic.counters, nic.port.sentBytes, nic.port.receivedBytes]);
  return { folded: folded.mock.calls.length, outcome: { story, counters, inUse: network.pool.inUse } };
}

test.each(['RDMA_WRITE', 'SEND'].flatMap((operation) => Object.keys(UPSETS).map((name) => [operation, name])))(
  'during a %s, %s',
  (operation, name) => {
    const [whole, { folded, outcome }] = [true, false].map((follows) => play(operation, UPSETS[name], follows));
    expect([whole.folded, outcome.inUse]).toEqual([0, 0]);
    expect(folded).toBeGreaterThan(50);
    expect(outcome).toEqual(whole.outcome);
  },
);
