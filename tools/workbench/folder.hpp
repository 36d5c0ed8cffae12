#pragma once

// The files under the working directory, and the unsaved drafts of them.
// Each function throws InputError or OutputError with a message for the user.

#include <array>
#include <filesystem>
#include <string>

#include "messages.hpp"

namespace galvo::workbench {

/// Of the files that are listed as models.
inline constexpr std::array model_extensions = {".xml", ".cir", ".sp", ".spice", ".net", ".ckt"};

/// Refuses a name that leads out of the folder, or to something that is no ordinary file.
[[nodiscard]] std::filesystem::path reachable(const std::string& name);

/// The workbench's own folder, which only this user may enter. It is made if need be.
[[nodiscard]] std::filesystem::path own_folder();

/// The models on the disk, and those that have a draft.
[[nodiscard]] Json list_files(const Json& request);
/// A file's text and version, both null if there is no such file, and its drafts.
[[nodiscard]] Json open_file(const Json& request);
/// A file's version, and a mark that changes with any of the other files that it reads.
[[nodiscard]] Json look_at_file(const Json& request);
/// Saves nothing if the file on the disk is no longer the version that was edited.
[[nodiscard]] Json save_file(const Json& request);
/// Keeps a draft, unless it is null, and only then drops those that it replaces.
[[nodiscard]] Json keep_draft(const Json& request);

}  // namespace galvo::workbench
