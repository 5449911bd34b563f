import { NS, type Run, US } from 'linerate/lab';
import { GBPS } from '../../engine/core/time.ts';
import type { Account } from '../../engine/fabric/account.ts';
import type { Port } from '../../engine/fabric/port.ts';
import { Cluster, type Host } from '../../engine/scenario/cluster.ts';
import { readyAtPs } from '../../engine/scenario/connect.ts';
import { Flow } from '../../engine/scenario/flows.ts';
import { PFC_100G } from '../../engine/scenario/lossless.ts';
import { adjusted } from '../../engine/scenario/presets.ts';
import type { Packet } from '../../engine/wire/packet.ts';
import { StudentSwitch } from './student-switch.ts';

export interface Live {
  /** To the receiver, at priority 3. */
  incast: Flow[];
  /** From the same senders to another host, at other priorities. */
  others: Flow[];
}

const LOSSLESS = [3, 4];
const MTU_BYTES = 4200;
const QOS = { trust: 'dscp', pfc: { priorities: LOSSLESS } } as const;
const HARDWARE = adjusted(PFC_100G, { link: { mtuBytes: MTU_BYTES }, switch: { qos: QOS }, nic: { qos: QOS } });
/** Ample for a switch that loses nothing. */
const RUN_PS = 600 * US;
const STALL = { fromPs: 5 * US, toPs: 150 * US };
const [RECEIVER, NEIGHBOUR, FIRST_SENDER] = [0, 1, 2];

class Rack implements Live {
  readonly incast: Flow[] = [];
  readonly others: Flow[] = [];
  readonly hub: StudentSwitch;
  readonly hosts: Host[];
  private readonly run: Run;

  constructor(run: Run, sendersGbps: number[]) {
    const random = run.sim.random('rack');
    const cluster = new Cluster(run.sim, HARDWARE);
    const names = ['receiver', 'neighbour', ...sendersGbps.map((_, index) => `sender${index + 1}`)];
    const ports = [100, 100, ...sendersGbps].map((rateGbps) => {
      const delayNs = 5 * random.between(2, 100);
      return { rateGbps, delayNs, headroomBytes: Math.ceil(((2 * delayNs + 850) * rateGbps) / 8) + 3 * MTU_BYTES };
    });
    this.run = run;
    this.hosts = names.map((name) => cluster.addHost(name));
    this.hub = new StudentSwitch(run, cluster.network, HARDWARE.switch, {
      ports: ports.map(({ rateGbps, headroomBytes }) => ({ rateGbps, headroomBytes })),
      poolBytes: random.between(300, 400) * 1000,
      losslessPriorities: LOSSLESS,
      losslessThreshold: { alpha: 0.25 },
      lossyThreshold: { alpha: 1 },
      resumeGapBytes: 2 * MTU_BYTES,
    });
    for (const [index, { rateGbps, delayNs }] of ports.entries()) {
      const link = { rateBps: rateGbps * GBPS, delayPs: delayNs * NS, mtuBytes: MTU_BYTES };
      cluster.connect(this.host(index).nic, this.hub, link);
    }
    cluster.route();
  }

  host(port: number): Host {
    return this.hosts[port] as Host;
  }

  write(from: number, to: number, priority: number, kilobytes: number): void {
    const flow = new Flow(this.host(from), this.host(to), 1000 * kilobytes, { via: { traffic_class: priority << 5 } });
    (to === RECEIVER ? this.incast : this.others).push(flow);
  }

  /** Returns the time at which the flows start. */
  start(): number {
    const { run, hub, hosts } = this;
    const startPs = readyAtPs(hosts);
    for (const flow of [...this.incast, ...this.others]) flow.start(startPs);
    run.sim.at(startPs + RUN_PS, () => run.sim.halt());
    const held = hosts.slice(FIRST_SENDER).map(({ name, nic }) => {
      const account = hub.switchPorts[nic.port.far.index]?.accounts[3] as Account;
      return [name, () => account.bytes + account.headroomBytes];
    });
    run.plot({ title: 'Held at priority 3', unit: 'bytes', everyPs: US / 2, lines: Object.fromEntries(held) });
    const received = hosts.slice(0, FIRST_SENDER).map(({ name, nic }) => [name, () => nic.port.counters.receivedBytes]);
    const lines = Object.fromEntries(received);
    run.plot({ title: 'Received', unit: 'rate', everyPs: 10 * US, ofByteCounters: true, lines });
    return startPs;
  }
}

function loseOnce(port: Port, test: (frame: Packet) => boolean): void {
  port.loses = (frame) => {
    if (!test(frame)) return false;
    port.loses = null;
    return true;
  };
}

export function incast(run: Run): Live {
  const random = run.sim.random('incast');
  const rack = new Rack(run, [100, 100, ...random.shuffled([50, 100, 200])]);
  for (let port = FIRST_SENDER; port < rack.hosts.length; port++)
    rack.write(port, RECEIVER, 3, random.between(400, 500));
  rack.write(FIRST_SENDER, NEIGHBOUR, 0, random.between(150, 200));
  rack.write(FIRST_SENDER + 1, NEIGHBOUR, 4, random.between(300, 400));
  rack.start();
  return rack;
}

export function stall(run: Run): Live {
  const { sim } = run;
  const random = sim.random('stall');
  const rack = new Rack(run, [25, 100, 400]);
  const [slow, middle, fast] = [FIRST_SENDER, FIRST_SENDER + 1, FIRST_SENDER + 2];
  rack.write(slow, RECEIVER, 3, random.between(130, 160));
  rack.write(middle, RECEIVER, 3, random.between(300, 400));
  rack.write(fast, RECEIVER, 3, random.between(800, 900));
  rack.write(middle, NEIGHBOUR, 4, random.between(300, 400));
  const startPs = rack.start();
  const { pfc } = rack.host(RECEIVER).nic.port;
  sim.at(startPs + STALL.fromPs, () => pfc?.pause(3));
  sim.at(startPs + STALL.toPs, () => pfc?.resume(3));
  for (const { port } of [slow, fast].map((index) => rack.host(index).nic)) {
    loseOnce(port.far, ({ quanta }) => quanta > 0 && port.isPaused(3));
  }
  const isLate = (): boolean => sim.nowPs > startPs + STALL.toPs;
  loseOnce(rack.host(middle).nic.port.far, ({ quanta }) => quanta === 0 && isLate());
  return rack;
}
