// Checks that a plan has its sections, in English or in any other language.

export const PLAN_SECTIONS = ["Scope", "Non-goals", "Files", "Steps", "Risks"];
const SECTION = "scope|non[-_ \\u2010-\\u2013]?goals|files|(?:implementation )?steps|risks";
/** A Markdown heading, a bold or plain label, or a JSON key. */
const HEADING = new RegExp(
  `^[ \\t]*(?:#+|\\*\\*)[ \\d.)*]*(${SECTION})\\b[^:*\\n]*[:*]*|^[ \\d.)*-]*(${SECTION})\\**:|"(${SECTION})"\\s*:`,
  "gim",
);

/** A heading in any language: Markdown, bold, in 【】 or a short label with a colon, each on a line of its own. */
const ANY_HEADING = /^[ \t]*(?:#+[ \t]*\S.*|[\d. ]*(?:\*\*.+\*\*|【.+】|[^\s-].{0,30}[:：])[:：]?)[ \t\r]*$/gm;
const ENGLISH_WORD =
  /^(?:the|and|with|that|this|for|from|is|it|of|to|add|new|none|change|overview|summary|approach|tests?)$/i;
const ENGLISH_SHARE = 0.1;

/** What is wrong with the plan, as a clause. Headings in another language are counted, since they cannot be named. */
export function planProblem(reply: string): string | undefined {
  const key = (name: string): string => name.toLowerCase().replace(/implementation|[^a-z]/g, "");
  let headings = [...reply.matchAll(HEADING)];
  const names = headings.map((match) => key(match[1] ?? match[2] ?? match[3]));
  const missing = PLAN_SECTIONS.filter((name) => !names.includes(key(name)));
  if (missing.length > 0) {
    headings = [...reply.matchAll(ANY_HEADING)];
    const isTranslated = missing.length > 2 && headings.length >= PLAN_SECTIONS.length && !isEnglish(reply);
    if (!isTranslated) return `the plan has no section "${missing.join('" or "')}"`;
  }
  // A step may have a "Files:" line of its own, so only a plan that says nothing under any heading is empty.
  const hasText = headings.some((match, at) =>
    /[\p{L}\p{N}]/u.test(reply.slice(match.index + match[0].length, headings[at + 1]?.index))
  );
  return hasText ? undefined : "the plan's sections are empty";
}

function isEnglish(text: string): boolean {
  const prose = text.replace(/```[^]*?```|`.*?`|[\w-]*[/.]\w\S*/g, " ");
  // Chinese and Japanese put no spaces between words, so each letter outside the Latin script counts as one.
  const words = prose.match(/\p{Script=Latin}+|\p{L}/gu) ?? [];
  return words.filter((word) => ENGLISH_WORD.test(word)).length >= words.length * ENGLISH_SHARE;
}
