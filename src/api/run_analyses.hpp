#pragma once

// What `run` does for each kind of request. These throw as the analyses that they call do.

#include "galvo/run.hpp"
#include "model/requests.hpp"

namespace galvo {

/// Adds the tables of one request, on a model whose probes are its outputs.
void run_request(const Model& model, const Request& request, const ProgressCallback& progress,
                 RunResult& result);

}  // namespace galvo
