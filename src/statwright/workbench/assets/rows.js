// The rows that the grid has fetched, in blocks.

import { jobOf } from "./answers.js";
import { work } from "./api.js";
import { state } from "./store.js";

/** @import {Failure, Outline, Page, Project} from "./types.js" */

const [BLOCK_ROWS, BLOCK_COLUMNS, MOST_BLOCKS, MOST_AT_ONCE] = [120, 30, 60, 2];

/** @typedef {{sort?: string, descending?: boolean, search?: string}} Order */

export class RowSource {
  /**
   * @param {Partial<Project>} part
   * @param {Outline} outline
   * @param {Order} order
   * @param {() => void} onload
   */
  constructor(part, { columns, n_rows, first_block }, order, onload) {
    this.part = part;
    this.columns = columns;
    /** How many rows match, once a block has come. */
    this.total = n_rows;
    this.order = order;
    this.onload = onload;
    /** @type {Map<string, Page | null>} null while it is on its way */
    this.blocks = new Map();
    /** @type {Failure | undefined} */
    this.failure = undefined;
    this.isLoaded = order.sort === undefined && !order.search;
    if (this.isLoaded) this.blocks.set("0 0", first_block);
    this.stop = new AbortController();
  }

  /**
   * A cell's text and its row's position in the table, or undefined until they have come.
   * @param {number} row
   * @param {number} column
   */
  cell(row, column) {
    const [down, across] = [row % BLOCK_ROWS, column % BLOCK_COLUMNS];
    const block = this.blocks.get(`${row - down} ${column - across}`);
    if (block === undefined) this.fetch(row - down, column - across);
    if (!block?.rows[down]) return undefined;
    return { text: block.rows[down][across], position: block.positions[down] };
  }

  /**
   * Only a few at a time, so that what the user has scrolled past is never asked for.
   * @param {number} start
   * @param {number} first
   */
  async fetch(start, first) {
    const waiting = [...this.blocks.values()].filter((block) => !block);
    if (waiting.length >= MOST_AT_ONCE || this.failure || this.stop.signal.aborted) return;
    const key = `${start} ${first}`;
    this.blocks.set(key, null);
    const columns = this.columns.slice(first, first + BLOCK_COLUMNS).map(({ name }) => name);
    const job = jobOf("rows", this.part, { start, count: BLOCK_ROWS, columns, ...this.order });
    const { answer, error } = await work(state.desk, job, this.stop.signal);
    if (this.stop.signal.aborted) return;
    this.failure = error;
    this.isLoaded = true;
    this.total = answer?.total ?? 0;
    this.blocks.set(key, answer ?? null);
    if (this.blocks.size > MOST_BLOCKS) this.blocks.delete([...this.blocks.keys()][0]);
    this.onload();
  }
}
