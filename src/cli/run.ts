import { Command, CommanderError, Option } from 'commander';
import { InputError, messageOf } from '../text/input-error.js';
import { printable } from '../text/printable.js';
import { addOptions, givenFor, readOptions } from './flags.js';
import { EXIT, type Io } from './io.js';
import { CHECK, WAIT_ONLY } from './check-options.js';
import { COMMON, HISTORY, SERVE } from './options.js';
import { VERSION } from './version.js';

const SERVE_EXAMPLES = `
  rollout-census serve --deployment-labels team     export the whole cluster on :10180
  rollout-census serve -n shop,payments             two namespaces; a Role in each is enough`;
const CHECK_EXAMPLES = `
  rollout-census check -o table --findings          what needs a person, and why
  rollout-census check -n shop --wait -f app.yaml   gate a deploy
  kubectl get deploy,rs -A -o json | rollout-census check --from-file -`;
const HISTORY_EXAMPLES = `
  rollout-census history shop/web --since 7d        what was released, and how it went`;
const EXIT_CODES = `
Exit codes of check: 0 every Deployment is quiet, 1 one is not, 2 it cannot tell.`;
const NOTES = `
Durations need a unit: 200ms, 30s, 1h30m. Every option also reads ROLLOUT_CENSUS_<NAME>,
such as ROLLOUT_CENSUS_LOG_LEVEL.`;

/** Runs the program and returns its exit code. */
export async function run(io: Io): Promise<number> {
  let code: number = EXIT.quiet;
  try {
    await program(io, (result) => (code = result)).parseAsync(io.args, { from: 'user' });
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.quiet : EXIT.cannotTell;
    const text =
      error instanceof InputError ? error.message : `Unexpected fault; please report it: ${messageOf(error)}`;
    io.stderr.write(`error: ${printable(text)}\n`);
    return EXIT.cannotTell;
  }
}

function program(io: Io, done: (code: number) => void): Command {
  const root = new Command('rollout-census')
    .description('Says which Kubernetes rollouts need a person, and why. It only ever lists.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('Run with --help to see the options.')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) })
    .addHelpText(
      'after',
      `\nExamples:${SERVE_EXAMPLES}${CHECK_EXAMPLES}${HISTORY_EXAMPLES}\n\nEach command has more options, as in rollout-census check --help.${EXIT_CODES}${NOTES}`,
    );
  addOptions(root, COMMON);

  // Each command is loaded only when it runs, so that check and --help do not wait for the web server.
  addOptions(root.command('serve', { isDefault: true }), SERVE)
    .description('run the exporter; also what runs with no command')
    .allowExcessArguments()
    .addHelpText('after', `\nExamples:${SERVE_EXAMPLES}\n${NOTES}`)
    .action(async (_, command: Command) => {
      const [stray] = command.args;
      if (stray !== undefined)
        throw new InputError(
          `Unknown command or argument "${stray}". The commands are serve, check and history.`,
        );
      const options = readOptions(command, { ...COMMON, ...SERVE }, io.env);
      done(await (await import('./serve.js')).serve(options, io));
    });

  addOptions(root.command('check'), CHECK)
    .description('take one census and print it, or with --wait gate a deploy')
    .argument(
      '[name...]',
      'only these Deployments: NAME, NAMESPACE/NAME, or what kubectl apply -o name prints',
    )
    .addHelpText('after', `\nExamples:${CHECK_EXAMPLES}\n${EXIT_CODES}${NOTES}`)
    .action(async (names: string[], _, command: Command) => {
      const options = readOptions(command, { ...COMMON, ...CHECK }, io.env);
      const waitOnly = Object.values(WAIT_ONLY).find((spec) => givenFor(command, spec) !== undefined);
      if (waitOnly && !options.wait) {
        const remedy = waitOnly === CHECK.files ? 'read a dump with --from-file' : 'leave it out';
        throw new InputError(
          `--${new Option(waitOnly.flags).name()} only applies with --wait. Add --wait, or ${remedy}.`,
        );
      }
      done(await (await import('./check.js')).check(names, options, io));
    });

  addOptions(root.command('history'), HISTORY)
    .description('print recent rollouts, from the ReplicaSets that the cluster keeps')
    .argument('[name...]', 'only these Deployments: NAME or NAMESPACE/NAME')
    .addHelpText('after', `\nExamples:${HISTORY_EXAMPLES}`)
    .action(async (names: string[], _, command: Command) => {
      // The variables of --until and --output are those of check, whose values do not fit here.
      const options = { ...readOptions(command, COMMON, io.env), ...readOptions(command, HISTORY, {}) };
      done(await (await import('./history.js')).history(names, options, io));
    });
  return root;
}
