// The responder alone: each test hands it packets, and reads what it sends. It expects PSN 100 first.
import { describe, expect, test } from 'vitest';
import { MS } from '../../engine/core/time.ts';
import * as op from '../../engine/wire/opcodes.ts';
import { PSN_MASK } from '../../engine/wire/psn.ts';
import { copyOf } from '../fabric/copy-packet.ts';
import { Rig } from './rig.ts';

const FULL = { payloadBytes: 1024 };
const SELECTIVE = { hardware: { nic: { recovery: 'selective-repeat', selectiveWindowPackets: 8 } } };

function responder(options) {
  const rig = new Rig(options);
  const { server } = rig;
  const packets = [];
  server.host.nic.port.loses = (packet) => packets.push({ ...copyOf(packet), ...packet.extensions });
  /** Hands over packets, each `[opcode, psn, fields]`, and returns the answers to them. */
  const answers = (...inputs) => {
    const before = server.sent().length;
    for (const input of inputs) server.inject(...input);
    rig.runFor(MS);
    return server.sent().slice(before);
  };
  return { rig, server, answers, packets };
}

const write = (psn) => [op.WRITE.only, psn];
const read = (psn, dmaBytes, fields) => [op.READ_REQUEST, psn, { dmaBytes, ...fields }];
const add = (psn, swapOrAdd) => [op.FETCH_ADD, psn, { swapOrAdd }];

describe('in order', () => {
  test('a packet is acknowledged only if it asks, and the MSN counts whole messages', () => {
    const { answers, packets } = responder();
    expect(answers([op.WRITE.first, 100, { ...FULL, dmaBytes: 3000 }])).toEqual([]);
    expect(answers([op.WRITE.middle, 101, { ...FULL, ackRequest: true }])).toEqual(['ACK 101']);
    expect(answers([op.WRITE.last, 102, { payloadBytes: 952 }])).toEqual(['ACK 102']);
    expect(packets.map(({ msn }) => msn)).toEqual([0, 1]);
  });

  test('a READ takes one PSN for each response, and a later ACK waits behind them', () => {
    expect(responder().answers(read(100, 3000), write(103))).toEqual([
      'READ Response First 100',
      'READ Response Middle 101',
      'READ Response Last 102',
      'ACK 103',
    ]);
  });

  test('PSNs wrap, even within a READ', () => {
    const { answers } = responder({ firstPsn: PSN_MASK });
    expect(answers(read(PSN_MASK, 2048), write(1))).toEqual([
      `READ Response First ${PSN_MASK}`,
      'READ Response Last 0',
      'ACK 1',
    ]);
  });

  test('a WRITE or READ of no bytes needs no key', () => {
    expect(responder().answers([op.WRITE.only, 100, { rkey: 0 }], read(101, 0, { rkey: 0 }))).toEqual([
      'ACK 100',
      'READ Response Only 101',
    ]);
  });

  test('a damaged packet is dropped in silence, and counted', () => {
    const { answers, server } = responder();
    expect(answers([op.WRITE.only, 100, { corrupt: true }])).toEqual([]);
    expect(server.counters).toEqual({ rx_icrc_encapsulated: 1 });
  });

  test('a packet of another service is dropped in silence', () => {
    const { answers, server } = responder();
    expect(answers([op.UC_WRITE.only, 100])).toEqual([]);
    expect(server.drops()).toEqual([expect.stringContaining('of type RC, not UC')]);
  });
});

describe('after a gap', () => {
  test('one NAK names the missing PSN, then there is silence until it comes', () => {
    const { answers, server } = responder();
    expect(answers(write(101))).toEqual(['NAK, sequence error 100']);
    expect(answers(write(102), write(101))).toEqual([]);
    expect(answers(write(100), write(102))).toEqual(['ACK 100', 'NAK, sequence error 101']);
    expect(server.counters).toEqual({ out_of_sequence: 2, rx_write_requests: 1 });
  });

  test('a PSN just under half the space ahead is a gap, and one more makes it a duplicate', () => {
    expect(responder().answers(write(100 + 2 ** 23 - 1))).toEqual(['NAK, sequence error 100']);
    expect(responder().answers(write(100 + 2 ** 23))).toEqual(['ACK 99']);
  });
});

describe('a duplicate', () => {
  test('SEND is acknowledged with the latest PSN, and uses no receive', () => {
    const { answers, server } = responder();
    for (const _ of [1, 2]) server.receive(8);
    server.rig.settle();
    expect(answers([op.SEND.only, 100], write(101), [op.SEND.only, 100])).toEqual(['ACK 100', 'ACK 101', 'ACK 101']);
    expect([server.outcomes(), server.counters.duplicate_request]).toEqual([['1 SUCCESS'], 1]);
  });

  test('READ is replayed from its PSN, with what memory holds now', () => {
    const { answers, server, packets } = responder();
    answers(read(100, 3000));
    const fresh = server.fill(952, 2048);
    expect(answers(read(102, 952, { remoteAddr: server.mr.addr + 2048 }))).toEqual(['READ Response Only 102']);
    expect(packets.at(-1).payload).toEqual(fresh);
  });

  test('READ that asks for more than the original did is dropped', () => {
    const { answers } = responder();
    answers(read(100, 8));
    expect(answers(read(100, 9))).toEqual([]);
  });

  test('atomic gets the saved result, and is not carried out again', () => {
    const { answers, server, packets } = responder();
    server.setWord(40n);
    answers(add(100, 1n), add(101, 1n));
    expect(answers(add(100, 1n))).toEqual(['Atomic ACK 100']);
    expect([packets.map(({ original }) => original), server.word()]).toEqual([[40n, 41n, 40n], 42n]);
  });

  test('atomic older than max_dest_rd_atomic remembers is dropped', () => {
    const { answers, server } = responder({ attributes: { max_dest_rd_atomic: 1 } });
    for (const psn of [100, 101]) answers(add(psn, 1n));
    expect([answers(add(100, 1n)), server.word()]).toEqual([[], 2n]);
  });
});

describe('with no receive posted', () => {
  test('a SEND gets an RNR NAK with the timer code, later packets get silence, and the QP stays up', () => {
    const { answers, server, packets } = responder({ attributes: { min_rnr_timer: 5 } });
    expect(answers([op.SEND.only, 100], write(101))).toEqual(['RNR NAK 100']);
    expect([packets[0].syndrome, server.counters]).toEqual([0x25, { out_of_buffer: 1 }]);
    server.receive(8);
    server.rig.settle();
    expect(answers([op.SEND.only, 100])).toEqual(['ACK 100']);
  });

  test('a WRITE with immediate data is taken as far as its last packet', () => {
    const { answers } = responder();
    const [first, last] = [
      [op.WRITE.first, 100, { ...FULL, dmaBytes: 2048 }],
      [op.WRITE_WITH_IMMEDIATE.last, 101, FULL],
    ];
    expect(answers(first, last)).toEqual(['RNR NAK 101']);
  });
});

test.each([
  ['a Middle with no First', [[op.WRITE.middle, 100, FULL]]],
  [
    'a First inside a message',
    [
      [op.WRITE.first, 100, { ...FULL, dmaBytes: 3000 }],
      [op.WRITE.first, 101, FULL],
    ],
  ],
  [
    'a SEND Last that ends a WRITE',
    [
      [op.WRITE.first, 100, { ...FULL, dmaBytes: 2048 }],
      [op.SEND.last, 101, FULL],
    ],
  ],
  ['a First shorter than the MTU', [[op.WRITE.first, 100, { payloadBytes: 512, dmaBytes: 3000 }]]],
  ['an Only longer than the MTU', [[op.WRITE.only, 100, { payloadBytes: 1028 }]]],
  ['a WRITE longer than its RETH says', [[op.WRITE.only, 100, { payloadBytes: 8, dmaBytes: 4 }]]],
  ['a WRITE shorter than its RETH says', [[op.WRITE.only, 100, { payloadBytes: 4, dmaBytes: 8 }]]],
])('%s is an invalid request, which ends the connection', (_, inputs) => {
  const { answers, server } = responder();
  expect(answers(...inputs)).toEqual([`NAK, invalid request ${inputs.at(-1)[1]}`]);
  expect([server.qp.state, server.asyncEvents(), answers(write(100))]).toEqual(['ERR', ['QP_REQ_ERR'], []]);
});

describe('under selective repeat', () => {
  test('each early packet is kept and named in a NAK, and one ACK follows the missing one', () => {
    const { answers, packets, server } = responder(SELECTIVE);
    expect(answers(write(101), write(102), write(104))).toEqual(Array(3).fill('NAK, selective 100'));
    expect(packets.map(({ msn }) => msn)).toEqual([101, 102, 104]);
    expect(server.counters).toEqual({ out_of_sequence: 1 });
    expect([answers(write(100)), answers(write(103))]).toEqual([['ACK 102'], ['ACK 104']]);
  });

  test('kept packets reach memory in PSN order', () => {
    const { answers, server } = responder(SELECTIVE);
    const byte = (psn) => [op.WRITE.only, psn, { payloadBytes: 1, payload: Uint8Array.of(psn) }];
    answers(byte(101));
    expect(server.bytes(1)[0]).toBe(0);
    answers(byte(100));
    expect(server.bytes(1)[0]).toBe(101);
  });

  test('the last packet in the window is kept, and the next gets a plain NAK', () => {
    expect(responder(SELECTIVE).answers(write(107), write(108))).toEqual([
      'NAK, selective 100',
      'NAK, sequence error 100',
    ]);
  });

  test('kept packets return to the pool when the QP is destroyed', () => {
    const { answers, server, rig } = responder(SELECTIVE);
    answers(write(101));
    expect(rig.packetsInUse).toBe(1);
    server.device.destroyQp(server.qp);
    expect(rig.packetsInUse).toBe(0);
  });
});
