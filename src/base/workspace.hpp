#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "galvo/workspace.hpp"

namespace galvo {

constexpr std::string_view outside_confines = "it is outside the folder that galvo may read";

/// What `set_unsaved_text` has put in place of a file.
[[nodiscard]] std::optional<std::string> unsaved_text(const std::filesystem::path& file);

}  // namespace galvo
