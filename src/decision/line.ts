/** A line of the brief, which is shortened to fit. Where there is not room for all, heavier lines keep more. */
export interface Line {
  label: string;
  text: string;
  weight: number;
  cut?: (text: string, bytes: number) => string;
}

/** What one kind of session puts into its brief. */
export interface Telling {
  /** Follows the decision, as in "not landed". */
  outcome: string;
  /** Follow the session's id, ahead of the cost. */
  facts: string[];
  lines: Line[];
}
