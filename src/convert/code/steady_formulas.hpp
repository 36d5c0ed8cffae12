#pragma once

#include "convert/code/sorting.hpp"

namespace galvo::conversion::code {

/// Gives the states of a linear model their steady start as formulas in its parameters. Where there
/// are none that are short and give the start of galvo's own run, its numbers stay.
void state_steady_start(FlatModel& flat, const SortedEquations& sorted);

}  // namespace galvo::conversion::code
