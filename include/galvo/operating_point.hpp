#pragma once

#include <string>
#include <vector>

namespace galvo {

/// The equilibrium that a result belongs to. Every analysis chooses it by the same rule.
struct OperatingPoint {
  /// The step of that rule which gave it.
  enum class Choice {
    Any,      ///< None: the model is linear, so the result is the same about every point.
    Given,    ///< `LoadOptions::about` fixed some displacements, and the rest was solved for.
    Near,     ///< The initial values lie close to it, though the motion leads away.
    Reached,  ///< The motion from the initial values leads to it.
  };
  struct Value {
    std::string name;  ///< As a probe would write it: "x(theta)", "v(C1)".
    std::string unit;  ///< SI.
    double value = 0;
  };
  struct State {
    std::string part;
    std::string state;  ///< Such as "closed", "stuck" or "touching 'max'".
  };

  Choice choice = Choice::Any;
  bool stable = true;     ///< False if some small motion about it grows.
  bool unproven = false;  ///< Whether none was found to grow, but not all could be checked.
  /// The displacements that laws read, and what the stores hold. Empty for `Choice::Any`.
  std::vector<Value> values;
  /// By node: the constant force that holds a given displacement which is no equilibrium by itself.
  std::vector<Value> holding_forces;
  std::vector<State> states;  ///< Of each switch, stop, friction and op-amp with rails.
};

/// A sentence or two for a reader. Long lists are cut short.
[[nodiscard]] std::string to_string(const OperatingPoint& point);

}  // namespace galvo
