import type { Run } from 'linerate/lab';
import type { Network, Node } from '../../engine/fabric/network.ts';
import { Pfc } from '../../engine/fabric/pfc.ts';
import type { LinkSpec, Port } from '../../engine/fabric/port.ts';
import { Switch, type SwitchSpec } from '../../engine/fabric/switch.ts';
import type { Transceiver } from '../../engine/fabric/transceiver.ts';
import type { Descriptor } from '../../engine/wire/descriptors.ts';
import type { Packet } from '../../engine/wire/packet.ts';
import { type Control, loadControl, PLACE, type Settings } from './control.ts';
import type { Frame } from './given';

/** Obeys pauses as any port does, and sends only the frames that it is told to. */
class ManualPfc extends Pfc {
  override pause(): void {}

  command(priority: number, quanta: number, cause: number): void {
    this.send(priority, quanta, cause);
  }
}

/** The simulator's switch, with the student deciding where frames go and when to pause. */
export class StudentSwitch extends Switch {
  private readonly settings: Settings;
  private readonly control: Control;
  private arriving: Packet | null = null;

  constructor(run: Run, network: Network, spec: SwitchSpec, settings: Settings) {
    const { poolBytes, lossyThreshold, losslessThreshold: threshold, resumeGapBytes } = settings;
    const lossless = { reservedBytes: 0, headroomBytes: 0, threshold, resumeGapBytes };
    super(network, PLACE, { ...spec, buffer: { sharedBytes: poolBytes, lossy: lossyThreshold, lossless } });
    this.settings = settings;
    this.control = loadControl(run, settings, {
      sendPfc: (port, priority, quanta) => {
        const { pfc } = this.ports[port] as Port;
        (pfc as ManualPfc).command(priority, quanta, this.control.cause());
      },
    });
    this.buffer.admission = {
      place: () => {
        const packet = this.arriving as Packet;
        const placement = this.control.onArrival(this.frameOf(packet));
        packet.event = this.control.cause();
        return placement;
      },
    };
  }

  override attach(peer: Node, link: LinkSpec): Port {
    const port = super.attach(peer, link);
    const index = this.ports.length - 1;
    port.pfc = new ManualPfc(this.network, port, { priorities: this.settings.losslessPriorities });
    const headroomBytes = this.settings.ports[index]?.headroomBytes ?? 0;
    for (const account of this.switchPorts[index]?.accounts ?? []) {
      account.profile &&= { ...account.profile, headroomBytes };
    }
    return port;
  }

  override arrive(descriptor: Descriptor, frameBytes: number, from: Transceiver): void {
    this.arriving = this.pool.packetOf(descriptor);
    super.arrive(descriptor, frameBytes, from);
  }

  override free(descriptor: Descriptor, priority: number): void {
    super.free(descriptor, priority);
    this.control.onDeparture(this.frameOf(this.pool.packetOf(descriptor)));
  }

  private frameOf({ ingress, dst, priority, frameBytes }: Packet): Frame {
    return {
      inPort: ingress,
      outPort: this.ports.findIndex(({ peer }) => peer.id === dst),
      priority,
      bytes: frameBytes,
    };
  }
}
