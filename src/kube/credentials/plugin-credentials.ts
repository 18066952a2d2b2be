// Shares one run of a credential plugin between every scope and request, until its credential expires or is refused.
import { runPlugin, type ExecCredential, type PluginSettings } from './exec-plugin.js';
import type { ExecEntry } from './kubeconfig-file.js';
import type { Target } from './target.js';

export interface Issued {
  credential: Promise<ExecCredential>;
  /** Takes the status of a request that carried this credential. */
  answered: (status: number) => void;
}

interface Run extends Issued {
  key: string;
  expiresAt: number;
  refused: boolean;
}

/** How long a run that did not help stands, so that each scope does not try again for itself. */
const REST = 5000;

export function pluginCredentials(
  settings: PluginSettings,
): (exec: ExecEntry, target: Target, signal: AbortSignal) => Issued {
  let latest: Run | undefined;

  return (exec, target, signal) => {
    const key = JSON.stringify(exec);
    const earlier = latest?.key === key ? latest : undefined;
    if (earlier && Date.now() < earlier.expiresAt) return earlier;

    // A credential that replaces a refused one is in doubt until the server takes it.
    let doubted = earlier?.refused ?? false;
    const run: Run = {
      key,
      credential: runPlugin(exec, target, settings, signal),
      expiresAt: Infinity,
      refused: false,
      answered(status) {
        run.refused = status === 401;
        if (run.refused) run.expiresAt = Math.min(run.expiresAt, doubted ? Date.now() + REST : 0);
        else doubted = false;
      },
    };
    run.credential.then(
      ({ expirationTimestamp }) =>
        (run.expiresAt = expirationTimestamp ? Date.parse(expirationTimestamp) : Infinity),
      () => (run.expiresAt = signal.aborted ? 0 : Date.now() + REST),
    );
    return (latest = run);
  };
}
