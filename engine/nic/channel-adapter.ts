import { Fifo } from '../core/fifo.ts';
import { Agent } from '../fabric/infiniband/agent.ts';
import { DATA_VLS } from '../fabric/infiniband/arbiter.ts';
import { type IbNode, IbPort } from '../fabric/infiniband/ib-port.ts';
import { blocksOf } from '../fabric/infiniband/lanes.ts';
import { VL15 } from '../fabric/infiniband/smp.ts';
import type { Subnet } from '../fabric/infiniband/subnet.ts';
import type { Node } from '../fabric/network.ts';
import type { LinkSpec } from '../fabric/port.ts';
import type { Dma } from '../server/dma.ts';
import type { Sender } from '../transport/adapter.ts';
import { type Gid, gidOfHalves } from '../wire/address.ts';
import { type Envelope, INFINIBAND_GLOBAL } from '../wire/framing.ts';
import type { Packet } from '../wire/packet.ts';
import { Nic, type NicSpec } from './nic.ts';

/** Lets a sender have one packet waiting in a lane, so that a lane without credit holds up only its own senders. */
class Turn implements Sender {
  queued = false;
  waiting: Packet | null = null;
  private readonly sender: Sender;
  private readonly made: (turn: Turn) => void;

  constructor(sender: Sender, made: (turn: Turn) => void) {
    this.sender = sender;
    this.made = made;
  }

  nextPacket(): Packet | null {
    if (this.waiting !== null) return null;
    this.waiting = this.sender.nextPacket();
    if (this.waiting !== null) this.made(this);
    return this.waiting;
  }
}

/** An InfiniBand host channel adapter: the same NIC and transport, above a port with lanes, credits and a LID. */
export class ChannelAdapter extends Nic implements IbNode {
  declare port: IbPort;
  readonly agent: Agent;
  private readonly turns = new WeakMap<Sender, Turn>();
  /** By data VL: the turns whose packets are in that lane, in the lane's order. */
  private readonly waiting = Array.from({ length: DATA_VLS }, () => new Fifo<Turn>());
  /** Arrivals for which the DMA has no room. They keep their credits, and so hold up the link. */
  private readonly held = new Fifo<Packet>();
  private latest: Turn | null = null;
  private filling = false;
  private known = { prefix: -1n, gid: '' };

  constructor(subnet: Subnet, name: string, dma: Dma, spec: NicSpec) {
    super(subnet.network, name, dma, spec);
    this.agent = new Agent(subnet, this, 'adapter', 1);
    dma.onRoom = () => {
      while (this.held.length > 0 && !dma.full) this.accept(this.held.shift() as Packet);
    };
  }

  /** The subnet's prefix, and then the port's GUID. */
  get gid(): Gid {
    const { gidPrefix: prefix, guid } = this.agent;
    if (prefix !== this.known.prefix) this.known = { prefix, gid: gidOfHalves(prefix, guid) };
    return this.known.gid;
  }

  override wake(sender: Sender): void {
    super.wake(this.turns.get(sender) ?? this.addTurn(sender));
  }

  override receive(packet: Packet): void {
    if (this.dma.full) this.held.push(packet);
    else this.accept(packet);
  }

  fillLanes(): void {
    // A sender may wake another, and so kick the port, while it makes a packet.
    if (this.filling) return;
    this.filling = true;
    for (let descriptor = this.pick(); descriptor !== 0; descriptor = this.pick()) {
      const turn = this.latest;
      this.latest = null;
      this.enqueue(this.network.pool.packetOf(descriptor), turn);
    }
    this.filling = false;
  }

  departed(packet: Packet, durationPs: number): void {
    const turns = this.waiting[packet.vl];
    this.network.announceDeparture(packet, this, durationPs);
    if (turns?.at(0)?.waiting === packet) this.resume(turns.shift() as Turn);
  }

  protected override makePort(peer: Node, link: LinkSpec): IbPort {
    const port = new IbPort(this.network, this, 1, peer, link, this.agent.subnet.spec);
    this.agent.ports.set(1, port);
    return port;
  }

  private accept(packet: Packet): void {
    const reason = this.whyNotMine(packet.envelope as Envelope);
    this.port.free(packet.vl, blocksOf(packet), this.network.sim.nowPs);
    if (reason === null) {
      packet.dst = this.id;
      super.receive(packet);
    } else {
      this.network.drop(packet, this, reason);
    }
  }

  private enqueue(packet: Packet, turn: Turn | null): void {
    const { port } = this;
    const sl = packet.envelope?.lrh?.sl;
    const vl = sl === undefined ? VL15 : (port.slToVl[sl] as number);
    if (vl < DATA_VLS) {
      packet.vl = vl;
      port.lanes.push(packet);
      if (turn) this.waiting[vl]?.push(turn);
      return;
    }
    const { sim } = this.network;
    if (turn) sim.at(sim.nowPs + port.durationPs(packet), () => this.resume(turn));
    port.counters.discards++;
    this.network.drop(packet, this, sl === undefined ? 'it has no LRH' : `its port has no data lane for SL ${sl}`);
  }

  private resume(turn: Turn): void {
    turn.waiting = null;
    super.wake(turn);
  }

  private addTurn(sender: Sender): Turn {
    const turn = new Turn(sender, (made) => {
      this.latest = made;
    });
    this.turns.set(sender, turn);
    return turn;
  }

  private whyNotMine({ lrh, carrier, destination }: Envelope): string | null {
    const { lid } = this.agent;
    if (lrh?.dlid !== lid) return `it is for LID ${lrh?.dlid}, and this port has LID ${lid}`;
    if (carrier !== INFINIBAND_GLOBAL || destination === this.gid) return null;
    return `its GRH is for ${destination}, and this port has the GID ${this.gid}`;
  }
}
