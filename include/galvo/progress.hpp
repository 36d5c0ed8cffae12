#pragma once

#include <functional>

namespace galvo {

/// How far a long job has come.
struct Progress {
  int pass = 1;         ///< A job may take several passes, as when it checks its own error.
  double fraction = 0;  ///< Of this pass, from 0 to 1.
};

/// Called often, on the thread that does the job. Returning false makes the job throw `Cancelled`.
using ProgressCallback = std::function<bool(const Progress&)>;

}  // namespace galvo
