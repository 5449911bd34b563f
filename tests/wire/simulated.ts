import { type Step, startTraffic } from '../../components/inspector/traffic.ts';
import { Simulation } from '../../engine/core/simulation.ts';
import { US } from '../../engine/core/time.ts';
import { connectPair, createDatagramEnd, handleTo } from '../../engine/scenario/connect.ts';
import { IB_100G, ROCE_100G } from '../../engine/scenario/presets.ts';
import { type StarOptions, star } from '../../engine/scenario/topologies.ts';
import type { Via } from '../../engine/verbs/address-vector.ts';
import { SEND_FLAGS } from '../../engine/verbs/constants.ts';
import { Tap, type TapOptions } from '../../engine/wire/capture/tap.ts';
import type { Packet } from '../../engine/wire/packet.ts';
import { copyOf } from '../fabric/copy-packet.ts';

export const CARRIERS: Record<string, { via: Via; hosts?: StarOptions }> = {
  'RoCE v2 over IPv4': { via: { carrier: 'roce-v2-ipv4', traffic_class: 0x6a } },
  'RoCE v2 over IPv6': {
    via: { carrier: 'roce-v2-ipv6', traffic_class: 0x6a, flow_label: 0xabcde },
    hosts: { ipv6: true },
  },
  'RoCE v2 in a VLAN': { via: { carrier: 'roce-v2-ipv4', sl: 3 }, hosts: { vlan: 100 } },
  'RoCE v1': { via: { carrier: 'roce-v1', flow_label: 5 } },
  InfiniBand: { via: { carrier: 'infiniband', sl: 1 } },
  'InfiniBand with a GRH': { via: { carrier: 'infiniband-global', traffic_class: 4 } },
};

/** A tap, and a copy of each packet as it was sent. */
export function watched(options: TapOptions = {}, sim = new Simulation(1)) {
  const packets: (Packet & { timePs: number })[] = [];
  sim.trace.watch(({ kind, timePs }, packet: Packet) => {
    if (kind === 'packet.sent')
      packets.push({
        ...copyOf(packet),
        payload: packet.payload?.slice() ?? null,
        timePs,
      });
  });
  return { sim, tap: new Tap(sim.trace, options), packets };
}

/** A client and a server on a switch, watched. */
export function tapped(carrier = 'RoCE v2 over IPv4', options: TapOptions = {}, seed = 1) {
  const { via, hosts } = CARRIERS[carrier];
  const { sim, tap, packets } = watched(options, new Simulation(seed));
  const cluster = star(sim, carrier.startsWith('Inf') ? IB_100G : ROCE_100G, ['client', 'server'], hosts);
  const [client, server] = cluster.hosts;
  const connect = (more = {}) => connectPair(client, server, { via, attributes: { path_mtu: 1 }, ...more });
  return { sim, tap, packets, cluster, client, server, via, connect };
}

const everySize = (...operations: Step[0][]) =>
  operations.flatMap((operation) => [0, 5, 601].map((bytes): Step => [operation, bytes]));

/** Every opcode that the simulator has, with every pad count, and both kinds of NAK. */
export function everyOpcode(carrier: string) {
  const run = tapped(carrier);
  const { sim, client, server, via, connect } = run;
  const unreliable = everySize('SEND', 'SEND_WITH_IMM', 'RDMA_WRITE', 'RDMA_WRITE_WITH_IMM');
  startTraffic(connect(), [
    ...unreliable,
    ...everySize('RDMA_READ'),
    ['ATOMIC_CMP_AND_SWP', 8],
    ['ATOMIC_FETCH_AND_ADD', 8],
  ]);
  startTraffic(connect({ service: 'UC' }), unreliable);
  const solicited = { send_flags: SEND_FLAGS.SIGNALED | SEND_FLAGS.SOLICITED };
  startTraffic(connect(), [['SEND', 62]], { receiveDelayPs: 100 * US, change: solicited });
  startTraffic(connect(), [['RDMA_WRITE', 63]], { change: { wr: { rdma: { remote_addr: 4096, rkey: 0xbad } } } });
  const [from, to] = [createDatagramEnd(client, 0x11111111), createDatagramEnd(server, 0x11111111)];
  const ud = { ah: handleTo(from, to, via), remote_qpn: to.qp.number, remote_qkey: 0x11111111 };
  startTraffic(
    [from, to],
    [
      ['SEND', 100],
      ['SEND_WITH_IMM', 3],
    ],
    { change: { wr: { ud } } },
  );
  sim.run();
  return run;
}
