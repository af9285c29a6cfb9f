/** Names the lane that a command acts for. What that lane delegates may land on its own claims. */
export const LANE_VARIABLE = "CSA_LANE";
