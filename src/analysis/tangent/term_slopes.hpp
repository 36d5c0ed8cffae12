// The derivatives of numbers that follow from one value of a model by arithmetic alone.
//
// A value may reach a number through any formula, a waveform or a starting pose, so the numbers are
// worked out to each side of it and differenced. No one step suits them all: 1 / a needs one that
// is short beside a, and 12 + a one that shows beside 12. So the steps grow in a ladder, and each
// number takes the one that agrees best with its neighbours, as in Ridders' method (Advances in
// Engineering Software 4, 1982).
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/double_double.hpp"

namespace galvo {

/// Steps and derivatives are in a unit of the value's own size, or of 1 in SI if that is zero.
struct ValueScale {
  double size = 0;        ///< In SI.
  bool is_plain = false;  ///< Whether it is a part's own `value`, which no user's formula reads.
};

/// The numbers at one value.
struct TermSample {
  double change = 0;  ///< In the value, as near to what was asked for as rounding allows.
  std::vector<DoubleDouble> terms;
  std::vector<double> form;      ///< Samples can be compared only if this is the same in both.
  std::shared_ptr<void> source;  ///< What they were read from, if the caller wants it back.
};

/// Takes a change. It throws `InputError` or `SolverError` if that is out of the value's range, and
/// `NoDerivative` if it gives another form.
using TermReader = std::function<TermSample(double)>;

struct TermSlopes {
  std::vector<double> values;
  std::vector<double> slopes;
  std::shared_ptr<void> below;  ///< The sources of the two nearest samples.
  std::shared_ptr<void> above;
};

/// @throws NoDerivative if the form changes at the value, or a number has a corner or a jump there.
[[nodiscard]] TermSlopes differentiate_terms(const TermReader& read, ValueScale scale);

}  // namespace galvo
