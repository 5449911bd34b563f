// The requester alone: nothing that it sends arrives, and each test hands it the answers. Its first PSN is 100.
import { describe, expect, test } from 'vitest';
import { MS, NS, US } from '../../engine/core/time.ts';
import { SEND_FLAGS } from '../../engine/verbs/constants.ts';
import * as op from '../../engine/wire/opcodes.ts';
import { PSN_MASK } from '../../engine/wire/psn.ts';
import { SYNDROME } from '../../engine/wire/syndrome.ts';
import { copyOf } from '../fabric/copy-packet.ts';
import { Rig } from './rig.ts';

const TIMEOUT_14_PS = 4096 * NS * 2 ** 14;
const SELECTIVE = { nic: { recovery: 'selective-repeat', selectiveWindowPackets: 8 } };

/** Posts requests, each `[opcode, length, options]`, and lets their packets leave. */
function requester(requests, options = {}) {
  const rig = new Rig(options);
  const { client } = rig;
  const packets = [];
  client.host.nic.port.loses = (packet) => packets.push({ ...copyOf(packet), ...packet.extensions });
  const sentDuring = (action) => {
    const before = client.sent().length;
    action();
    return client.sent().slice(before);
  };
  /** Hands over answers, each `[opcode, psn, fields]`, and returns what it sends in the next 5 µs. */
  const given = (...answers) =>
    sentDuring(() => {
      for (const answer of answers) client.inject(...answer);
      rig.runFor(5 * US);
    });
  for (const request of requests) client.post(...request);
  const first = given();
  const sentBy = (timePs) => sentDuring(() => rig.runUntil(timePs));
  return { rig, client, packets, first, given, sentBy, startPs: client.events('packet.sent')[0].timePs };
}

const answer =
  (syndrome) =>
  (psn, msn = 0) => [op.ACKNOWLEDGE, psn, { syndrome, msn }];
const [ack, nak, sack] = [SYNDROME.ack, SYNDROME.sequence, SYNDROME.selective].map(answer);
const rnr = (psn, code) => answer(SYNDROME.rnr | code)(psn);
const response = (place, psn) => [op.READ_RESPONSE[place], psn, { payloadBytes: 1024, syndrome: SYNDROME.ack }];
const psns = (sent) => sent.map((name) => Number(name.split(' ').at(-1)));
const ONE = ['RDMA_WRITE', 8];
const READ = ['RDMA_READ', 1024];

describe('segmentation', () => {
  test.each([
    ['SEND', 0, ['SEND Only 100']],
    ['SEND', 1024, ['SEND Only 100']],
    ['SEND_WITH_IMM', 1025, ['SEND First 100', 'SEND Last with Immediate 101']],
    ['RDMA_WRITE', 3072, ['WRITE First 100', 'WRITE Middle 101', 'WRITE Last 102']],
    ['RDMA_WRITE_WITH_IMM', 8, ['WRITE Only with Immediate 100']],
    ['ATOMIC_CMP_AND_SWP', 8, ['Compare and Swap 100']],
  ])('a %s of %d bytes goes as %j', (opcode, length, sent) => {
    expect(requester([[opcode, length]]).first).toEqual(sent);
  });

  test('a READ of 3000 bytes takes three PSNs', () => {
    expect(requester([['RDMA_READ', 3000], ONE]).first).toEqual(['READ Request 100', 'WRITE Only 103']);
  });

  test('every sixteenth packet and the last ask for an ACK', () => {
    const { packets, given } = requester([['RDMA_WRITE', 35 * 1024]]);
    given();
    expect(packets.filter(({ ackRequest }) => ackRequest).map(({ psn }) => psn)).toEqual([115, 131, 134]);
  });

  test('only a packet that completes a receive carries the solicited bit', () => {
    const flags = SEND_FLAGS.SOLICITED;
    const { packets } = requester([
      ['SEND', 2048, { flags }],
      ['RDMA_WRITE', 8, { flags }],
      ['RDMA_WRITE_WITH_IMM', 8, { flags }],
    ]);
    expect(packets.map(({ solicited }) => solicited)).toEqual([false, true, false, true]);
  });
});

describe('an ACK', () => {
  test('completes every request up to its PSN, across the wrap', () => {
    const { given, client } = requester([ONE, ONE, ONE], { firstPsn: PSN_MASK });
    given(ack(0));
    expect(client.outcomes()).toEqual(['1 SUCCESS', '2 SUCCESS']);
  });

  test.each([
    ['from the middle of a message', 100],
    ['from before the window', 99],
    ['for a PSN that was never sent', 102],
  ])('%s completes nothing', (_, psn) => {
    const { given, client } = requester([['RDMA_WRITE', 2048]]);
    expect([given(ack(psn)), client.outcomes()]).toEqual([[], []]);
  });
});

describe('the ACK timer', () => {
  test('sends everything again at 4.096 µs × 2^timeout, and not a tick before', () => {
    const { sentBy, startPs } = requester([ONE, ONE]);
    expect(sentBy(startPs + TIMEOUT_14_PS - 1)).toEqual([]);
    expect(psns(sentBy(startPs + TIMEOUT_14_PS))).toEqual([100]);
    expect(psns(sentBy(startPs + TIMEOUT_14_PS + US))).toEqual([101]);
  });

  test('starts again at each ACK that moves the window', () => {
    const { rig, sentBy, given } = requester([ONE, ONE]);
    const ackedAtPs = rig.sim.nowPs;
    given(ack(100));
    expect(sentBy(ackedAtPs + TIMEOUT_14_PS - 1)).toEqual([]);
    expect(psns(sentBy(ackedAtPs + TIMEOUT_14_PS))).toEqual([101]);
  });

  test.each([0, 3, 7])('gives up after retry_cnt = %d repeats, and flushes the rest', (retry_cnt) => {
    const { rig, client, startPs } = requester([ONE, ONE], { attributes: { retry_cnt } });
    rig.run();
    expect(psns(client.sent()).filter((psn) => psn === 100)).toHaveLength(retry_cnt + 1);
    expect(client.events('qp.state').at(-1).timePs).toBe(startPs + (retry_cnt + 1) * TIMEOUT_14_PS);
    expect(client.outcomes()).toEqual(['1 RETRY_EXC_ERR', '2 WR_FLUSH_ERR']);
    expect(client.counters).toMatchObject({ local_ack_timeout_err: retry_cnt + 1, req_transport_retries_exceeded: 1 });
  });

  test('is off at timeout 0', () => {
    const { rig, client } = requester([ONE], { attributes: { timeout: 0 } });
    rig.run();
    expect([client.sent().length, client.outcomes()]).toEqual([1, []]);
  });

  test('at timeout 31 fires once, and then waits beyond the end of the clock', () => {
    const { rig, client } = requester([ONE], { attributes: { timeout: 31 } });
    rig.run();
    expect(client.sent()).toHaveLength(2);
  });
});

describe('a sequence NAK', () => {
  test('acknowledges what came before, and has everything from its PSN sent again', () => {
    const { given, client } = requester([ONE, ['RDMA_WRITE', 3072], ONE]);
    expect(given(nak(102))).toEqual(['WRITE Middle 102', 'WRITE Last 103', 'WRITE Only 104']);
    expect([client.outcomes(), client.counters]).toEqual([['1 SUCCESS'], { packet_seq_err: 1 }]);
  });

  test('uses a retry, which progress gives back', () => {
    const { given, client } = requester([ONE, ONE], { attributes: { retry_cnt: 1 } });
    expect([nak(100), nak(101), nak(101)].map((each) => psns(given(each)))).toEqual([[100, 101], [101], []]);
    expect(client.outcomes()).toEqual(['1 SUCCESS', '2 RETRY_EXC_ERR']);
  });
});

describe('an RNR NAK', () => {
  test.each([
    [1, 10 * US],
    [12, 640 * US],
    [31, 491.52 * MS],
    [0, 655.36 * MS],
  ])('with code %d holds the requester for %d ps, and no ACK timer runs meanwhile', (code, waitPs) => {
    const { rig, given, sentBy } = requester([['SEND', 8]]);
    const nakAtPs = rig.sim.nowPs;
    given(rnr(100, code));
    expect(sentBy(nakAtPs + waitPs - 1)).toEqual([]);
    expect(sentBy(nakAtPs + waitPs)).toEqual(['SEND Only 100']);
  });

  test.each([
    [0, 1],
    [6, 7],
    [7, 20],
  ])('at rnr_retry %d, a receiver that is never ready sees %d of 20 attempts', (rnr_retry, attempts) => {
    const { rig, given, client } = requester([['SEND', 8]], { attributes: { rnr_retry, retry_cnt: 0 } });
    for (let count = 1; count < 20; count++) {
      given(rnr(100, 1));
      rig.runFor(10 * US);
    }
    expect(client.sent()).toHaveLength(attempts);
    expect(client.outcomes()).toEqual(rnr_retry === 7 ? [] : ['1 RNR_RETRY_EXC_ERR']);
    expect(client.counters.rnr_nak_retry_err).toBe(Math.min(attempts, 19));
  });
});

describe('READs', () => {
  test('beyond max_rd_atomic wait, and hold up what is behind them', () => {
    const { first, given } = requester([READ, ['ATOMIC_FETCH_AND_ADD', 8], READ, ONE], {
      attributes: { max_rd_atomic: 2 },
    });
    expect([psns(first), psns(given(response('only', 100)))]).toEqual([
      [100, 101],
      [102, 103],
    ]);
  });

  test('hold up a fenced request, and no other', () => {
    const { first, given } = requester([READ, ONE, ['RDMA_WRITE', 8, { flags: SEND_FLAGS.FENCE }]]);
    expect([psns(first), psns(given(response('only', 100)))]).toEqual([[100, 101], [102]]);
  });

  test('with a response missing are asked for once more, from that response on', () => {
    const { given, packets, client, rig } = requester([['RDMA_READ', 4096]]);
    expect(given(response('first', 100), response('middle', 102), response('last', 103))).toEqual(['READ Request 101']);
    expect(packets.at(-1)).toMatchObject({ remoteAddr: rig.server.mr.addr + 1024, dmaBytes: 3072 });
    expect(client.counters).toEqual({ implied_nak_seq_err: 1 });
  });

  test('are not completed by a later ACK, which shows their response to be lost', () => {
    const { given, client } = requester([READ, ONE]);
    expect([psns(given(ack(101))), client.outcomes()]).toEqual([[100, 101], []]);
  });

  test('are not asked for a third time because the ACK of a duplicate passes them', () => {
    const { given } = requester([ONE, READ, ONE]);
    given(nak(100));
    expect(given(ack(102))).toEqual([]);
  });

  test.each([
    ['an atomic ACK for a READ', READ, [op.ATOMIC_ACKNOWLEDGE, 100]],
    ['a READ response for a WRITE', ['RDMA_WRITE', 1024], response('only', 100)],
    ['a response of the wrong length', ['RDMA_READ', 512], response('only', 100)],
  ])('%s is a bad response', (_, request, wrong) => {
    const { given, client } = requester([request]);
    given(wrong);
    expect(client.outcomes()).toEqual(['1 BAD_RESP_ERR']);
  });
});

describe('under selective repeat', () => {
  const long = (options) => requester([['RDMA_WRITE', 20 * 1024]], { hardware: SELECTIVE, ...options });

  test('one window goes, its last packet asks for an ACK, and only a cumulative ACK opens it', () => {
    const { first, packets, given } = long();
    expect([first.length, packets.at(-1).ackRequest]).toEqual([8, true]);
    expect(psns(given(ack(101)))).toEqual([108, 109]);
  });

  test('a packet is sent again, once, when a later one is known to have arrived, at no cost in retries', () => {
    const { given } = long({ attributes: { retry_cnt: 0 } });
    expect(psns(given(sack(100, 101)))).toEqual([100]);
    expect(psns(given(sack(100, 102)))).toEqual([]);
    expect(psns(given(sack(100, 105)))).toEqual([103, 104]);
  });

  test('the PSNs of a READ that arrived are not mistaken for lost packets', () => {
    const { given } = requester([ONE, ['RDMA_READ', 3072], ONE], { hardware: SELECTIVE });
    expect(psns(given(sack(100, 101), sack(100, 104)))).toEqual([100]);
  });

  test('a timeout or a plain NAK sends the whole window again', () => {
    const { given, sentBy, startPs } = long();
    given(sack(100, 101));
    expect(sentBy(startPs + TIMEOUT_14_PS + 5 * US)).toHaveLength(8);
    expect(given(nak(100))).toHaveLength(8);
  });

  test('a go-back-N requester goes back once for a run of selective NAKs', () => {
    expect(psns(requester([ONE, ONE, ONE]).given(sack(100, 101), sack(100, 102)))).toEqual([100, 101, 102]);
  });
});
