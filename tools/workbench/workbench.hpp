#pragma once

// The server of the workbench. It uses only galvo's public API.
//
// Every process here has one thread. The first only accepts connections, and forks a process for
// each. That one answers its requests, and forks again for each job, under limits.

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace galvo::workbench {

struct ServeOptions {
  std::string file;  ///< To open first. If it is empty, the page starts at the gallery.
  std::optional<int>
      port;  ///< 0 picks a free one. If it is not set, the usual one if that is free.
  bool no_browser = false;
  unsigned time_limit = 300;        ///< s, of one job.
  std::size_t memory_limit = 4000;  ///< MB, of one job.
  /// Runs galvo's command line with these arguments, and gives its exit status.
  std::function<int(std::vector<std::string>)> run_command;
};

/// Serves the working directory until the process is ended.
/// @throws InputError if there is no page, the port is taken, or the file is out of reach.
[[noreturn]] void serve(const ServeOptions& options);

}  // namespace galvo::workbench
