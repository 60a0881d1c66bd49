import type { HereDoc, ProcessSubstitutionPart, Redirection } from "unbash";
import { readFile, writeFile } from "../files.ts";
import { after, deeper, type Flow, mapFlow, type Step } from "../state.ts";
import type { Redirect } from "../types.ts";
import { expandValue, expandWord, joinPieces, quotedPieces } from "./expand.ts";
import { substitute } from "./walk.ts";

export interface Redirects {
  readonly files: readonly Redirect[];
  /** The command's input; "" for one whose text is not on the line. */
  readonly stdin?: string;
  /** The file that takes the output. */
  readonly stdout?: Redirect;
  /** The commands that read the output, as in `> >(sh)`. */
  readonly reader?: ProcessSubstitutionPart;
}

async function heredocText(node: HereDoc, step: Step): Promise<string> {
  const { parts, text } = node.body;
  let body = text;
  if (!node.delimiter?.quoted) {
    body = parts ? joinPieces(await quotedPieces(parts, step), step) : text.replace(/\\\n|\\([$`\\])/g, "$1");
  }
  return node.operator === "<<-" ? body.replace(/^\t+/gm, "") : body;
}

export async function expandRedirects(nodes: readonly Redirection[], step: Step): Promise<Redirects> {
  const files: Redirect[] = [];
  let stdin: string | undefined;
  let stdout: Redirect | undefined;
  let reader: ProcessSubstitutionPart | undefined;
  for (const node of nodes) {
    const descriptor = node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : undefined;
    if (node.type !== "Redirect") {
      const text = node.type === "HereDoc"
        ? await heredocText(node, step)
        : `${node.target ? (await expandValue(node.target, step)).text : ""}\n`;
      if (descriptor) step.frame.trace.files.set(`/dev/fd/${descriptor}`, [text]);
      else stdin = text;
      continue;
    }
    const first = node.target?.parts?.[0];
    if (first?.type === "ProcessSubstitution" && first.operator === ">" && (descriptor ?? 1) === 1) {
      [reader, stdout] = [first, undefined];
      continue;
    }
    for (const target of node.target ? await expandWord(node.target, step) : []) {
      if (node.operator.endsWith("&") && /^(?:\d+-?|-)$/.test(target.text)) {
        if (node.operator === "<&" && !descriptor) {
          stdin = readFile(step, { ...target, text: `/dev/fd/${target.text}` });
        }
        if (node.operator === ">&" && (descriptor ?? 1) === 1 && target.text === "2") {
          stdout = { mode: "append", target: { text: "/dev/stderr", known: true } };
        }
        continue;
      }
      const reads = node.operator === "<" || node.operator === "<&";
      const redirect: Redirect = { mode: reads ? "read" : /<>|>>/.test(node.operator) ? "append" : "truncate", target };
      files.push(redirect);
      if (reads && !descriptor) stdin = readFile(step, target) ?? "";
      else if (!reads && (descriptor ?? 1) === 1) stdout = redirect;
    }
  }
  return { files, stdin, stdout, reader };
}

/** Runs `body` with its input and output where the redirects put them. */
export async function withRedirects(
  { stdin, stdout, reader }: Redirects,
  step: Step,
  body: (step: Step) => Promise<Flow>,
): Promise<Flow> {
  const diverted = stdout !== undefined || reader !== undefined;
  if (stdin === undefined && !diverted) return body(step);
  const file = stdout?.target.text ?? "";
  const isShown = /^\/dev\/(?:stderr|tty)$/.test(file);
  const captured = diverted ? reader !== undefined || !isShown && file !== "/dev/null" : step.frame.captured;
  const unseen = diverted && file !== "/dev/stdout" ? !isShown : step.frame.unseen;
  const frame = deeper(step.frame, { stdin: stdin ?? step.frame.stdin, captured, unseen });
  if (!diverted) return body({ ...step, frame });
  const flow = await body({ ...step, frame, state: { ...step.state, output: [""] } });
  for (const text of after(frame.trace, flow)?.output ?? [undefined]) {
    if (reader) await substitute(reader, { ...step, frame: { ...frame, stdin: text } });
    if (stdout && !isShown && text !== undefined) writeFile(step, stdout, text);
  }
  return mapFlow(flow, (state) => ({ ...state, output: step.state.output }));
}
