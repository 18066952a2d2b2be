// The least that a refresh can cost: it receives every Deployment, 500 to a page, and discards them.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, get } from 'node:https';
import { PbfReader } from 'pbf';

const [url, caFile, token] = process.argv.slice(2);
const options = {
  agent: new Agent({ keepAlive: true, ca: readFileSync(caFile) }),
  headers: { accept: 'application/vnd.kubernetes.protobuf', authorization: `Bearer ${token}` },
};
const [WARM_UP, LISTS] = [4, 10];

/** The continue token is in the list's metadata, which comes first: field 3 of field 1 of the envelope's field 2. */
function continueToken(head) {
  const reader = new PbfReader(head.subarray(4));
  reader.skip(reader.readVarint());
  for (let count = 0; count < 3; count++) reader.readVarint();
  return reader.readMessage((field, found) => field === 3 && found.push(reader.readString()), [])[0];
}

let started;
for (let list = 0; list < WARM_UP + LISTS; list++) {
  if (list === WARM_UP) started = process.cpuUsage();
  let next = '';
  do {
    const [response] = await once(
      get(`${url}/apis/apps/v1/deployments?limit=500&continue=${next}`, options),
      'response',
    );
    const head = [];
    await once(
      response.on('data', (chunk) => head.length < 8 && head.push(chunk)),
      'end',
    );
    next = continueToken(Buffer.concat(head));
  } while (next);
}
const { user, system } = process.cpuUsage(started);
console.log((user + system) / 1e6 / LISTS);
options.agent.destroy();
