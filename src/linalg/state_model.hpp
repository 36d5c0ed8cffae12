#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "linalg/exact.hpp"

namespace galvo {

/// The columns of linear equations. The one after a column holds its rate, so a variable has two
/// and each input, which come last, has one for each derivative.
namespace column {
constexpr std::uint32_t input = 1U << 30U;
constexpr std::uint32_t per_input = 1U << 12U;  ///< From one input's columns to the next's.
[[nodiscard]] constexpr std::uint32_t of_input(std::size_t k) {
  return input + per_input * static_cast<std::uint32_t>(k);
}
[[nodiscard]] constexpr std::uint32_t of(std::uint32_t variable) { return 2 * variable; }
[[nodiscard]] constexpr bool is_value(std::uint32_t place) {
  return place < input && place % 2 == 0;
}
[[nodiscard]] constexpr bool is_rate(std::uint32_t place) {
  return place < input && place % 2 == 1;
}
}  // namespace column

/// Linear equations in the values and the rates of their variables, each equal to zero.
struct Descriptor {
  std::vector<ExactRow> equations;  ///< As many as there are variables.
  std::vector<ExactRow> outputs;    ///< In values alone.
  std::vector<int> merit;           ///< Of each variable as a state: the higher are kept.
};

/// The rates of independent states and some outputs, in those states and in the input's
/// derivatives.
struct StateModel {
  std::map<std::uint32_t, ExactRow> rates;  ///< By the state's column.
  std::vector<ExactRow> outputs;
};

/// Eliminates every variable that follows from others, differentiating constraints as often as that
/// takes. Empty if the equations have no unique solution. @throws InputError past a limit of work.
[[nodiscard]] std::optional<StateModel> reduce(Descriptor descriptor);

/// Finds the sums of chosen states that nothing changes, holds each at zero, which removes a state,
/// and returns them. @throws InputError as above.
std::vector<ExactRow> remove_conserved(StateModel& model,
                                       const std::function<bool(std::uint32_t)>& chosen);

/// Removes a state by a constraint that the motion keeps, which is normalised at that state.
void impose(StateModel& model, std::uint32_t state, const ExactRow& constraint);

/// The motion that is left when the input is whatever holds one output at zero. Its poles are that
/// output's zeros. Empty if the input never moves it.
[[nodiscard]] std::optional<StateModel> zero_dynamics(const StateModel& model, std::size_t output);

/// @throws InputError once `work`, a count of multiplications, is past its limit.
void check_work(std::size_t work);

}  // namespace galvo
