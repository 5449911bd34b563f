import { spawn, until } from '../../engine/core/process.ts';
import { type End, readyAtPs, registerBuffer } from '../../engine/scenario/connect.ts';
import { SEND_FLAGS, WR } from '../../engine/verbs/constants.ts';
import { must } from '../../engine/verbs/refusal.ts';
import type { Packet } from '../../engine/wire/packet.ts';
import { copyOf } from './copy-packet.ts';

/** Posts one WRITE of seeded bytes. `result` is filled in when it completes. */
export function startWrite([from, to]: [End, End], bytes: number) {
  const { sim } = from.host.device;
  const [source, target] = [registerBuffer(from, bytes), registerBuffer(to, bytes)];
  const data = sim.random('data').bytes(bytes);
  const wr = { rdma: { remote_addr: target.addr, rkey: target.rkey } };
  const result = { status: 'unfinished', why: '', intact: false };
  from.host.memory.write(source.addr, data);
  function* program() {
    yield until(sim, readyAtPs([from.host, to.host]));
    must(from.qp.postSend({ wr_id: 1, sg_list: [source], opcode: WR.RDMA_WRITE, send_flags: SEND_FLAGS.SIGNALED, wr }));
    const { status, why } = yield* from.cq.next();
    const intact = to.host.memory.load(target.addr, bytes).every((byte, at) => byte === data[at]);
    Object.assign(result, { status, why, intact });
  }
  spawn(sim, program());
  return result;
}

export function write(ends: [End, End], bytes: number) {
  const result = startWrite(ends, bytes);
  ends[0].host.device.sim.run();
  return result;
}

/** Copies of the packets that leave a host. */
export function tap({ host }: Pick<End, 'host'>) {
  const packets: Packet[] = [];
  host.nic.port.loses = (packet) => {
    packets.push(copyOf(packet));
    return false;
  };
  return packets;
}
