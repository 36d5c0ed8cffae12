#pragma once

#include <functional>
#include <string>

#include "galvo/progress.hpp"
#include "http.hpp"
#include "messages.hpp"
#include "workbench.hpp"

namespace galvo::workbench {

struct JobResult {
  Json answer;
  std::string bytes = {};  ///< Of a download.
};

/// Does some work in a process of its own, under the limits of time and memory, in which the text
/// of the request stands for its file. The reply is a line of JSON for each report of progress, one
/// for the answer, and then the bytes. The work is ended if the client goes. @throws Disconnected
void run_job(Connection& client, const ServeOptions& options, const Json& request,
             const std::function<JobResult(const ProgressCallback&)>& work);

}  // namespace galvo::workbench
