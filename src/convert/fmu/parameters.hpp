// Which of a model's values an FMU lets its importer set, and how its DAE follows from them.
//
// The model is compiled at generic values under a `ValueTrace`. The formulas that this gives must
// then agree with a compilation at other generic values, and hold at the model's own. A value for
// which they do not is a constant. Each of the rest is tried far to each side, and has a bound
// where the formulas first fail.
#pragma once

#include <functional>

#include "fmu/compiled_model.hpp"
#include "galvo/progress.hpp"
#include "model/network.hpp"

namespace galvo::fmu {

/// A parameter, or an attribute of a part, that is a number of its own.
struct Setting {
  std::string key;   ///< As `--set` takes it.
  std::string name;  ///< The same, or a part's own name for its `value`.
  double value = 0;
  std::optional<Dimension> dimension;
  bool declared = false;  ///< Whether it is a `<param>` outside every subcircuit.
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  std::array<double, 2> generic{};  ///< Two values close to its own.
};

struct Settings {
  std::vector<Setting> parameters;
  std::vector<Setting> constants;  ///< The declared ones that cannot be set.
  DaeFormulas formulas;            ///< In the `parameters`.
};

/// The sources that are `inputs` have none.
/// `compile` gives the DAE of the model under other values. @throws whatever that does at its own.
[[nodiscard]] Settings find_settings(const Network& model, const std::vector<PartId>& inputs,
                                     const std::function<Dae(const Network&)>& compile,
                                     const ProgressCallback& progress);

}  // namespace galvo::fmu
