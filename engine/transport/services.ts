import type { Service } from '../wire/opcodes.ts';
import { FoldingRequester } from './folding-requester.ts';
import { RcResponder } from './rc-responder.ts';
import type { Transport } from './transport.ts';
import { UcResponder } from './uc-responder.ts';
import { UdResponder } from './ud-responder.ts';
import { UnreliableRequester } from './unreliable-requester.ts';

/** The InfiniBand transports, which RoCE shares. */
export const TRANSPORTS: Readonly<Record<Service, Transport>> = {
  RC: {
    responder: (adapter, endpoint, firstPsn) => new RcResponder(adapter, endpoint, firstPsn),
    requester: (adapter, endpoint, firstPsn) => new FoldingRequester(adapter, endpoint, firstPsn),
  },
  UC: {
    responder: (adapter, endpoint, firstPsn) => new UcResponder(adapter, endpoint, firstPsn),
    requester: (adapter, endpoint, firstPsn) => new UnreliableRequester(adapter, endpoint, firstPsn, 'UC'),
  },
  UD: {
    responder: (adapter, endpoint) => new UdResponder(adapter, endpoint),
    requester: (adapter, endpoint, firstPsn) => new UnreliableRequester(adapter, endpoint, firstPsn, 'UD'),
  },
};
