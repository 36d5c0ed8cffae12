// Each test has a server and a page of its own, in the one browser. GALVO_ONLY picks tests by a pattern.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, Server, User } from "./support.js";

export const browser = await launchBrowser();
after(() => browser.close());

/** With no page. */
export function withServer(name, { files, args, before }, run) {
  test(name, { skip: !new RegExp(process.env.GALVO_ONLY ?? "").test(name) }, async () => {
    const server = new Server(files);
    try {
      await run(await server.start(args, before));
    } finally {
      await server.close();
    }
  });
}

/** The page opens on the first of the files, and must throw nothing. */
export function scenario(name, { files = {}, args = Object.keys(files).slice(0, 1), before, ...options }, run) {
  withServer(name, { files, args, before }, async (server) => {
    const user = await User.at(browser, server, options);
    try {
      await user.settled();
      await run(user, server);
      assert.deepEqual(user.faults, []);
    } finally {
      await user.context.close();
    }
  });
}

/** A time constant of 1 ms, for 1 ms: so `out` ends at 10 (1 - 1/e) V. */
export const rc = `<!-- A filter. -->
<netlist title="RC">
\t<voltage-source name="V"   nodes="in 0" value="10 V"/>  <!-- the supply -->

\t<resistor name='R' nodes='in out'
\t          value='1 kOhm' />
\t<capacitor name="C" nodes="out 0" value="1 uF"/>
\t<transient stop="1 ms"/>
\t<probe name="out" value="v(out)"/>
</netlist>
`;

export const charged = (timeConstants) => `${Number((10 * (1 - Math.exp(-timeConstants))).toPrecision(4))} V`;

/** Every edge of its source is an event, so it runs for minutes. */
export const endless = rc.replace('"10 V"', '"pulse(0, 1, 0, 0, 0, 1 us, 2 us)"').replace('"1 ms"', '"30 s"');
