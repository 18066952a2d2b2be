import { html, type Html } from './html.js';

export interface Entry {
  id: string;
  /** False or empty for nothing. A column with nothing in any row is left out. */
  cells: (Html | Html[] | string | number | false)[];
}

/** These never need to wrap. */
const SHORT = ['When', 'Began', 'Created', 'Updated', 'Pods', 'Revision', 'Condition', 'Reason'];

const isEmpty = (cell: Entry['cells'][number] | undefined): boolean =>
  cell === false || (Array.isArray(cell) && cell.length === 0);

/** On a phone each row becomes a list, for which each cell carries its heading. */
export function dataTable(label: string, headings: string[], rows: Entry[]): Html {
  const used = [...headings.entries()].filter(([index]) => rows.some(({ cells }) => !isEmpty(cells[index])));
  const row = ({ id, cells }: Entry): Html =>
    html`<tr id="${id}" class="row">
      ${used.map(([index, heading]) => html`<td class="${isEmpty(cells[index]) ? 'empty' : SHORT.includes(heading) && 'short'}" data-heading="${heading}">${cells[index]}</td>`)}
    </tr>`;
  return html`<div class="frame">
    <table aria-label="${label}">
      <thead>
        <tr>
          ${used.map(([, heading]) => html`<th scope="col">${heading}</th>`)}
        </tr>
      </thead>
      <tbody id="rows-of-${label.replaceAll(' ', '-')}">
        ${rows.map(row)}
      </tbody>
    </table>
  </div>`;
}
