#pragma once

#include "linalg/state_model.hpp"

namespace galvo {

/// Keeps only the motion that the input excites and the outputs show, and frees the rates of the
/// input's derivatives. Returns what each state then is, in the earlier states and the input.
/// @throws InputError past a limit of work.
std::map<std::uint32_t, ExactRow> make_minimal(StateModel& model, std::size_t inputs = 1);

}  // namespace galvo
