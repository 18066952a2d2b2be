// Puts a table of options on a command, and reads each back: the flag, then its variable, then its default.
import { Option, type Command } from 'commander';
import { InputError } from '../text/input-error.js';
import type { Io } from './io.js';
import { REPEAT_MARK, type OptionSpec, type OptionTable, type Values } from './option-spec.js';

/** `--no-pods` is a switch of its own, where Commander would turn `--pods` on by default. */
function optionOf(flags: string, help?: string): Option {
  return Object.assign(new Option(flags, help), { negate: false });
}

export function variableOf({ flags }: OptionSpec): string {
  return `ROLLOUT_CENSUS_${new Option(flags).name().toUpperCase().replace(/\W/g, '_')}`;
}

export function addOptions(command: Command, table: OptionTable): Command {
  for (const { flags, help, fallback, repeatable } of Object.values(table)) {
    const takesValue = flags.includes('<');
    const option = optionOf(flags, takesValue && fallback ? `${help} (default: ${fallback})` : help);
    if (repeatable)
      option.argParser((value, earlier: string | undefined) =>
        earlier === undefined ? value : `${earlier}${REPEAT_MARK}${value}`,
      );
    command.addOption(option);
  }
  return command;
}

/** The text given for an option on the command line. */
export function givenFor(command: Command, { flags }: OptionSpec): string | undefined {
  const option = optionOf(flags);
  const given = command.optsWithGlobals<Record<string, string | true | undefined>>()[option.attributeName()];
  return given === true ? 'true' : given;
}

// Commander's own support for variables reads FLAG=false as true.
export function readOptions<T extends OptionTable>(command: Command, table: T, env: Io['env']): Values<T> {
  const entries = Object.entries(table).map(([key, spec]) => {
    const given = givenFor(command, spec);
    const variable = variableOf(spec);
    const text = given ?? [env[variable]?.trim(), spec.fallback].find(Boolean);
    try {
      // An unset shell variable must not widen `-n "$NAMESPACE"` to the whole cluster.
      if (text?.split(REPEAT_MARK).includes('')) throw new InputError('it is empty');
      return [key, text === undefined ? undefined : spec.parse(text)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const flag = `--${new Option(spec.flags).name()}`;
      throw new InputError(
        `Bad value for ${given === undefined ? `${variable} (${flag})` : flag}: ${error.message}.`,
      );
    }
  });
  return Object.fromEntries(entries) as Values<T>;
}
