#include "analysis/noise/noise.hpp"

#include "analysis/graphs/own_names.hpp"
#include "api/steady_form.hpp"

namespace galvo {

NoiseResult noise(const Model& model, const NoiseOptions& options) {
  NoiseResult result = analysis::noise(steady_form(model).network(), options);
  bonds::use_own_names(model.network(), result.point);
  return result;
}

NoiseBudget noise_budget(const Model& model, const NoiseBudgetOptions& options) {
  NoiseBudget budget = analysis::noise_budget(steady_form(model).network(), options);
  bonds::use_own_names(model.network(), budget.point);
  return budget;
}

}  // namespace galvo
