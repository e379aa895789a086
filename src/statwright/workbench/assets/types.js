// The shapes of what the server and the worker send. This module is never loaded.

/**
 * @typedef {Record<string, any>} Options
 * @typedef {{do: string} & Options} Step
 * @typedef {{outcome: string, others: string[]}} Question
 * @typedef {{id: string, verb: string, options: Options, question: Question | null,
 *   title: string, note: string}} Entry
 * @typedef {{title: string, data: string | null,
 *   files: Record<string, {place: string, sha256: string}>, reading: Options, roles: Options,
 *   steps: Step[], analyses: Entry[]}} Project
 * @typedef {{revision: string, path: string, folder: string | null,
 *   stamps: Record<string, string>}} Standing
 *
 * @typedef {{phrase: string, option: string, value: any, verb: string}} Advice
 * @typedef {{message: string, advice?: Advice[], asks_for?: string | null,
 *   file_gone?: string | null, may_pass?: boolean}} Failure
 * @typedef {{severity: "problem" | "caution" | "note", message: string, columns: string[],
 *   is_question: boolean, rows?: number[], fixes?: {step: Step, is_safe: boolean}[]}} Finding
 * @typedef {{name: string, type: string, unit: string | null, longest: number, parts: string[],
 *   is_as_read: boolean}} Column
 * @typedef {{n_rows: number, columns: Column[], first_block: Page,
 *   read_as: string[], steps: string[],
 *   findings: Finding[], advice: Advice[], failure: Failure | null}} Outline
 * @typedef {{n_missing: number, n_distinct: number, caption: string,
 *   bars: {height: number, tip: string}[], levels: {label: string, count: number}[]}} Profile
 * @typedef {{findings: Finding[], advice: Advice[]}} Audit
 * @typedef {{sentences: string[],
 *   questions: {message: string, answers: {label: string, roles: Options}[]}[]}} Structure
 * @typedef {{total: number, positions: number[], rows: (string | null)[][]}} Page
 * @typedef {{verb: string, options: Options, offer: string, reason: string}} Fitting
 * @typedef {{fitting: Fitting[], failure?: Failure, title?: string, html?: string,
 *   next_steps?: (Fitting & {message: string})[],
 *   has_charts?: boolean, advice?: Advice[]}} Analysed
 *
 * @typedef {{name: string, label: string, help: string, kind: string, group: string,
 *   keys: string | null, depth: number, takes_numbers: boolean,
 *   choices: {value: any, label: string}[], types: string[], is_required: boolean,
 *   default: any, with_methods?: string[]}} Field
 * @typedef {{name: string, help: string, ending: string}} Download
 * @typedef {{name: string, label: string, section: string, summary: string, about: string,
 *   fields: Field[], needs_table?: boolean, takes_table?: boolean, downloads?: Download[]}} Form
 * @typedef {{verbs: Form[], steps: Form[], reading: Field[], roles: Field[]}} Forms
 *
 * @typedef {{kind: "overview"} | {kind: "column", name: string}
 *   | {kind: "reading" | "roles", field?: string} | {kind: "entry", id: string, field?: string}
 *   | {kind: "step", index: number, is_new: boolean, draft: Step}} Panel
 * @typedef {{element: HTMLElement, update: () => void}} View
 */

/**
 * @template T
 * @typedef {{answer?: T, error?: Failure, is_cancelled?: boolean}} Outcome
 */

/**
 * @template T
 * @typedef {{job: string, project: Partial<Project>, given: Options, key: string,
 *   can_wait?: boolean, answer?: T}} Job
 */

export {};
