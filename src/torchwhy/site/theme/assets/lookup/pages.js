// Finds pages by their address or, outside the answers, by their words. site/page_index.py makes the index.

const MOST_WORDS = 8;
const MOST_SECTIONS = 4;
let loading;

/** Without the index there are only fewer results, and the next call tries again. */
function pages() {
  loading ??= fetch(new URL("pages.json", import.meta.url)).then((response) => response.json()).catch(() => {
    loading = undefined;
    return [];
  });
  return loading;
}

const wordsOf = (text) => text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
const holds = (words, start) => ` ${words}`.includes(` ${start}`);

/** Returns the sections that have every word, headings first. `isNamed`: its page's name has them all. */
export async function sectionsWith(text) {
  const asked = wordsOf(text.slice(0, 500));
  if (asked.length > MOST_WORDS || !asked.some((word) => word.length > 2)) return [];
  const found = (await pages()).flatMap(({ url, title, sections }) => sections.flatMap(({ anchor, heading, words }, place) => {
    // The address names a page too: doctor is under manual/doctor/.
    const named = wordsOf(place ? heading : `${heading} ${url}`).join(" ");
    const score = asked.filter((word) => holds(named, word)).length * (place ? 1 : 2);
    const isNamed = score === 2 * asked.length;
    return asked.every((word) => holds(`${named} ${words}`, word)) ? [{ url, title, anchor, heading, score, isNamed }] : [];
  }));
  return found.sort((one, other) => other.score - one.score).slice(0, MOST_SECTIONS);
}

/** Returns the page whose address ends in one of these names. A later name is the better one. */
export async function pageNamed(names) {
  const all = await pages();
  return names.map((name) => all.find(({ url }) => `/${url}`.endsWith(`/${name}/`))).findLast(Boolean);
}
