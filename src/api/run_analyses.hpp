#pragma once

// What `run` does for each kind of request. These throw as the analyses that they call do.

#include "galvo/run.hpp"
#include "model/requests.hpp"

namespace galvo {

/// Adds the tables of one request, on a model whose probes are its outputs.
void run_request(const Model& model, const Request& request, const ProgressCallback& progress,
                 RunResult& result);

// These three do the same, each for one kind.
void run_transform(const Model& model, const Request& request, const ProgressCallback& progress,
                   RunResult& result);
void run_balance(const Model& model, const Request& request, const ProgressCallback& progress,
                 RunResult& result);
void run_scattering(const Model& model, const Request& request, const ProgressCallback& progress,
                    RunResult& result);

/// The netlist's own measures of its transforms.
[[nodiscard]] MeasureResult measure_transforms(const Model& model,
                                               const ProgressCallback& progress);

/// Adds what an analysis has to say to `all`.
template <class Result, class All>
Result heard_in(All& all, Result each) {
  all.diagnostics.insert(all.diagnostics.end(), each.diagnostics.begin(), each.diagnostics.end());
  if constexpr (requires { each.sure; }) all.sure = all.sure && each.sure;
  return each;
}

}  // namespace galvo
