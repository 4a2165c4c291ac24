//! The planner's guarantees, against an independent judge and brute force.

mod cases;
mod guarantees;
mod judge;
mod known_answers;
