// The parts of an image's name.

interface Reference {
  /** With its registry, unless that is Docker Hub's, and without Docker Hub's implied `library/`. */
  repository: string;
  tag: string | null;
  digest: string | null;
}

const REFERENCE = /^(?:(?:index\.)?docker\.io\/)?(?:library\/)?(.*?)(?::([^:/@]*))?(?:@(.*))?$/s;

export function parseImage(image: string): Reference {
  const [, repository = '', tag, digest = null] = REFERENCE.exec(image) ?? [];
  return { repository, tag: tag ?? (digest === null ? 'latest' : null), digest };
}

export function sameRepository(one: string, other: string): boolean {
  return parseImage(one).repository === parseImage(other).repository;
}
