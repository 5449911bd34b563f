import type { Process } from '../core/process.ts';
import { SECOND } from '../core/time.ts';
import type { Nic, Receiver } from '../nic/nic.ts';
import type { Cpu } from '../server/cpu.ts';
import { originOf, segmentOf } from '../transport/tcp/segment.ts';
import type { TcpSpec } from '../transport/tcp/spec.ts';
import { type IpInterface, type Runner, TcpStack } from '../transport/tcp/stack.ts';
import type { Gid } from '../wire/address.ts';
import type { Packet } from '../wire/packet.ts';
import { checkDestination, checkPort } from './checks.ts';
import { type Arrival, coalesce } from './coalesce.ts';
import { Core } from './core.ts';
import { type EchoLabel, Icmp } from './icmp.ts';
import { Ports } from './ports.ts';
import { ReceiveQueue } from './receive-queue.ts';
import { SocketError } from './socket-error.ts';
import type { KernelSpec } from './spec.ts';
import { TcpListener, TcpSocket } from './tcp-socket.ts';
import { UdpSocket } from './udp-socket.ts';

export interface SocketOptions {
  /** The core that runs the socket's program. The NIC steers the port's packets to it. Default 0. */
  core?: number;
  tcp?: Partial<TcpSpec>;
}

/** A host's kernel network stack: the NIC's driver, and the system calls that make sockets. */
export class Kernel implements Receiver {
  readonly ip: IpInterface;
  readonly cores: readonly Core[];
  /** One for each core. */
  readonly queues: readonly ReceiveQueue[];
  readonly tcp: TcpStack;
  private readonly nic: Nic;
  private readonly spec: KernelSpec;
  private readonly icmp: Icmp;
  private readonly tcpPorts: Ports<Core>;
  private readonly udpPorts: Ports<UdpSocket>;

  constructor(nic: Nic, cpus: readonly Cpu[], ip: IpInterface, spec: KernelSpec) {
    this.nic = nic;
    this.ip = ip;
    this.spec = spec;
    this.cores = cpus.map((cpu, index) => new Core(index, cpu, nic, spec));
    this.queues = this.cores.map((core) => new ReceiveQueue(core, (batch) => this.deliver(core, batch)));
    this.tcp = new TcpStack(ip, `tcp/${ip.name}`);
    this.icmp = new Icmp(this.coreAt(0), ip);
    this.tcpPorts = new Ports(ip.sim.random(`tcp-ports/${ip.name}`));
    this.udpPorts = new Ports(ip.sim.random(`udp-ports/${ip.name}`));
  }

  get address(): Gid {
    return this.ip.address;
  }

  /** Port 0 asks for any free port. */
  *listen(wanted: number, options: SocketOptions = {}): Process<TcpListener | SocketError> {
    const core = this.coreAt(options.core);
    yield* core.syscall();
    const port = this.tcpPorts.choose(wanted);
    if (port instanceof SocketError) return port;
    const listener = new TcpListener(core, port, () => {
      this.tcp.listeners.delete(port);
      this.tcpPorts.owners.delete(port);
    });
    this.tcpPorts.owners.set(port, core);
    this.tcp.listeners.set(port, { ...this.runner(core, options), onSyn: (opening) => listener.adopt(opening) });
    return listener;
  }

  *connect(address: Gid, remotePort: number, options: SocketOptions = {}): Process<TcpSocket | SocketError> {
    const core = this.coreAt(options.core);
    const cause = yield* core.syscall();
    const localPort = checkPort(remotePort) ?? checkDestination(this.ip, address) ?? this.tcpPorts.choose(0);
    if (localPort instanceof SocketError) return localPort;
    const connection = this.tcp.create({ address, localPort, remotePort }, this.runner(core, options));
    const forget = connection.onClosed;
    connection.onClosed = () => {
      forget();
      this.tcpPorts.owners.delete(localPort);
    };
    this.tcpPorts.owners.set(localPort, core);
    const socket = new TcpSocket(core, connection);
    connection.open(null, cause);
    yield* core.sleepUntil(() => !connection.opening, socket.changes);
    const { failure } = connection;
    return failure ? new SocketError(failure.errno, failure.why) : socket;
  }

  /** Port 0 asks for any free port. */
  *bindUdp(wanted: number, options: SocketOptions = {}): Process<UdpSocket | SocketError> {
    const core = this.coreAt(options.core);
    yield* core.syscall();
    const port = this.udpPorts.choose(wanted);
    if (port instanceof SocketError) return port;
    const socket = new UdpSocket(core, this.ip, port, () => this.udpPorts.owners.delete(port));
    this.udpPorts.owners.set(port, socket);
    return socket;
  }

  /** One ICMP echo, which the kernel numbers unless it has a label. Returns the round-trip time. */
  ping(address: Gid, dataBytes = 56, timeoutPs = SECOND, label?: EchoLabel): Process<number | SocketError> {
    return this.icmp.echo(address, dataBytes, timeoutPs, label);
  }

  receive(packet: Packet): void {
    const { nic } = this;
    if (packet.corrupt) {
      nic.network.drop(packet, nic, 'its checksum is wrong');
      return;
    }
    const { dstPort } = packet;
    const core = packet.tcp ? this.tcpPorts.owners.get(dstPort) : this.udpPorts.owners.get(dstPort)?.core;
    (this.queues[core?.index ?? 0] as ReceiveQueue).receive(packet);
  }

  /** Takes a batch of frames up the stack. */
  private deliver(core: Core, batch: Packet[]): void {
    const { receiveProtocolPs, receiveOffload } = this.spec;
    const arrivals: Arrival[] = [];
    for (const packet of batch) {
      if (packet.tcp) {
        arrivals.push({ origin: originOf(packet), segment: segmentOf(packet) });
        this.nic.network.pool.release(packet);
      } else {
        core.spend('protocol', receiveProtocolPs, packet.event);
        this.deliverDatagram(packet);
      }
    }
    for (const { origin, segment } of receiveOffload ? coalesce(arrivals) : arrivals) {
      core.spend('protocol', receiveProtocolPs, segment.event);
      this.tcp.receive(origin, segment, core);
    }
  }

  private deliverDatagram(packet: Packet): void {
    const receiver = packet.icmp ? this.icmp : this.udpPorts.owners.get(packet.dstPort);
    if (receiver) receiver.deliver(packet);
    else this.nic.network.drop(packet, this.nic, `no socket is bound to UDP port ${packet.dstPort}`);
  }

  private runner(core: Core, { tcp }: SocketOptions): Runner {
    return { spec: { ...this.spec.tcp, ...tcp }, clock: core.cpu, output: core };
  }

  private coreAt(index = 0): Core {
    const core = this.cores[index];
    if (!core) throw new RangeError(`${this.ip.name} has no core ${index}: its kernel has ${this.cores.length}.`);
    return core;
  }
}
