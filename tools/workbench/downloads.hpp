#pragma once

// The commands of galvo that the page can download the results of.

#include <filesystem>
#include <string>
#include <vector>

#include "job.hpp"

namespace galvo::workbench {

/// For the page's menu.
[[nodiscard]] Json list_downloads();

/// The arguments of the command with this id, for the file and the settings of a request.
/// @throws InputError
[[nodiscard]] std::vector<std::string> arguments_of(const std::string& id, const Json& request);

/// As it would be typed in a shell.
[[nodiscard]] std::string command_line(const std::vector<std::string>& arguments);

/// Runs the command that a request names, which writes into the folder `scratch`. It takes over the
/// standard output and error of the process.
[[nodiscard]] JobResult download(const Json& request, const ServeOptions& options,
                                 const std::filesystem::path& scratch);

}  // namespace galvo::workbench
